package example;

import java.nio.file.Path;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.server.Roses;

/** Runs the tour inside another program, adds a feed to it, and prints that. */
public final class Trains {
    public static void main(String[] arguments) {
        Settings settings = Settings.defaults().with(Setting.PORT, "0").with(Setting.DATA_DIRECTORY, "target/data");
        try (Roses roses = Roses.builder().settings(settings).scripts(Path.of("../tour.roses")).start()) {
            roses.execute("create or replace feed trains from world where title contains 'train*'");
            roses.refresh("world");
            roses.read("trains", 10).forEach(item -> System.out.println(item.title()));
        }
    }
}
