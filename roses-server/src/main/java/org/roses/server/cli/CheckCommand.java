package org.roses.server.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Subscription;
import org.roses.core.language.ScriptWarnings;
import org.roses.core.settings.Settings;
import org.roses.core.source.Source;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.dissemination.deliver.SubscriptionRegistry;
import org.roses.engine.batch.BatchJob;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code roses check}. */
@Command(name = "check", description = "Report the errors in scripts, without network access.")
final class CheckCommand extends BaseCommand {
    @Parameters(paramLabel = "FILE", arity = "1..*", description = "Scripts, or directories of them.")
    private List<Path> scripts = new ArrayList<>();

    CheckCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() {
        BatchJob job = loadScripts(scripts);
        for (Source source : job.getSources()) {
            if (source.location().document() instanceof Location.File file && !Files.exists(file.path())) {
                console.printMessage("warning: " + source + ": no such file");
            }
        }
        Stream.concat(job.getFeeds().stream(), job.getSubscriptions().stream())
                .map(Declaration.OfFeed::script)
                .distinct()
                .flatMap(script -> ScriptWarnings.findWarnings(script).stream())
                .forEach(warning -> console.printMessage("warning: " + warning.position() + ": " + warning.message()));
        DiagnosticCollector diagnostics = new DiagnosticCollector();
        Settings settings = loadSettings();
        for (Declaration stream : job.getSubscriptions()) {
            Subscription subscription = stream.subscription().orElseThrow();
            Consumer<String> warn = cause -> console.printMessage(
                    "warning: " + stream.getStartPosition() + ": roses serve would reject this subscription: " + cause);
            SubscriptionRegistry.validateSettings(subscription, settings).ifPresent(warn);
            SubscriptionRegistry.validateStylesheet(subscription)
                    .ifPresent(
                            subscription
                                            .stylesheet()
                                            .filter(file -> Files.exists(file.path()))
                                            .isEmpty()
                                    ? warn
                                    : error -> diagnostics.add(
                                            stream.getStartPosition(),
                                            "This subscription cannot be delivered: " + error + "."));
        }
        diagnostics.throwIfAny();
        console.printMessage("No errors: " + Main.formatCount(job.getSources().size(), "source") + ", "
                + Main.formatCount(job.getFeeds().size(), "feed")
                + (job.getSubscriptions().isEmpty()
                        ? ""
                        : ", " + Main.formatCount(job.getSubscriptions().size(), "subscription"))
                + ".");
        return Main.OK;
    }
}
