package org.roses.bench;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** The architecture rules. They are in this module because only its class path contains all modules. */
class ModuleDependencyTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("org.roses");

    /** Each module may use the modules of earlier layers, but no other module of its own layer. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("core"),
            List.of("acquisition", "evaluation", "store", "dissemination"),
            List.of("engine"),
            List.of("querybuilder"),
            List.of("server"),
            List.of("cluster"),
            List.of("bench"));

    private static final List<String> MODULES =
            LAYERS.stream().flatMap(List::stream).toList();

    @Test
    void layersListExactlyTheModulesOnTheClassPath() {
        assertThat(CLASSES.stream()
                        .map(type -> type.getName().split("\\.", -1)[2])
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(MODULES);
    }

    @ParameterizedTest
    @FieldSource("MODULES")
    void moduleUsesOnlyEarlierLayers(String module) {
        String[] forbiddenPackages = LAYERS.stream()
                .dropWhile(layer -> !layer.contains(module))
                .flatMap(List::stream)
                .filter(other -> !other.equals(module))
                .map(other -> "org.roses." + other + "..")
                .toArray(String[]::new);
        assertNoDependency("org.roses." + module + "..", forbiddenPackages);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            org.roses.evaluation..   | java.nio.file.. java.nio.channels.. java.net..
            org.roses.querybuilder.. | org.roses.acquisition.. org.roses.store.. org.roses.dissemination..
            """)
    void packageDoesNotUseForbiddenPackages(String origin, String forbiddenPackages) {
        assertNoDependency(origin, forbiddenPackages.split(" "));
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("org.roses.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    /** The benchmarks are exempt, because their peers and mock servers use these libraries directly. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            org.antlr..                 | org.roses.core.language..
            com.rometools.. org.jdom2.. | org.roses.acquisition.reading
            java.sql.. org.sqlite..     | org.roses.store..
            reactor..                   | org.roses.acquisition.fetch
            io.netty..                  | org.roses.acquisition.fetch org.roses.server.http
            com.sun.net.httpserver..    | org.roses.server.http
            jakarta.mail..              | org.roses.dissemination.deliver
            picocli..                   | org.roses.server.cli org.roses.cluster
            org.apache.kafka..          | org.roses.cluster..
            ch.qos.logback..            | org.roses.server.logging
            org.roses.server.logging    | org.roses.server.logging org.roses.server.cli
            """)
    void libraryIsUsedOnlyByItsAdapterPackages(String libraryPackages, String adapterPackages) {
        noClasses()
                .that()
                .resideOutsideOfPackages(adapterPackages.split(" "))
                .and()
                .resideOutsideOfPackage("org.roses.bench..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(libraryPackages.split(" "))
                .check(CLASSES);
    }

    @Test
    void noClassReadsSystemClockDirectly() {
        noClasses()
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(CLASSES);
    }

    private static void assertNoDependency(String origin, String[] forbiddenPackages) {
        noClasses()
                .that()
                .resideInAPackage(origin)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(forbiddenPackages)
                .check(CLASSES);
    }
}
