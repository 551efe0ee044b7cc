package org.roses.server.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.server.Roses;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * The training run of the launcher's AOT cache. It runs a script, and then starts a server with many feeds twice, so
 * that the cache has the classes and the method profiles of a restart.
 */
@Command(name = "train", hidden = true)
final class TrainCommand extends BaseCommand {
    private static final int WORD_COUNT = 997;
    private static final int ITEM_COUNT = 200;

    @Spec
    private @Nullable CommandSpec command;

    @Parameters(paramLabel = "FILE")
    private String script = "";

    @Option(names = "--feeds", paramLabel = "N")
    private int feedCount = 10_000;

    TrainCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() throws IOException {
        int exitStatus = requireNonNull(command).root().commandLine().execute("run", script);
        Path directory = Files.createTempDirectory("roses-train");
        try {
            Files.writeString(directory.resolve("feeds.roses"), createScript());
            for (int round = 0; round < 2; round++) {
                Files.writeString(directory.resolve("news.xml"), createDocument(round * ITEM_COUNT));
                serveOnce(directory);
            }
        } finally {
            try (Stream<Path> files = Files.walk(directory)) {
                files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
            }
        }
        return exitStatus;
    }

    private void serveOnce(Path directory) throws IOException {
        Settings settings = Settings.defaults()
                .with(Setting.PORT, "0")
                .with(Setting.DATA_DIRECTORY, directory.resolve("data").toString());
        console.logging().configureForServer(settings);
        try (Roses roses = Roses.builder()
                .settings(settings)
                .scripts(directory.resolve("feeds.roses"))
                .environment(Map.of())
                .logger(console.logging().getLogger())
                .start()) {
            roses.refresh("news");
            try (InputStream response = URI.create(roses.url("everything"))
                    .toURL()
                    .openConnection(Proxy.NO_PROXY)
                    .getInputStream()) {
                response.transferTo(OutputStream.nullOutputStream());
            }
        }
    }

    private String createScript() {
        return IntStream.range(0, feedCount)
                .mapToObj(feed -> "create feed f" + feed + " from everything where "
                        + IntStream.rangeClosed(1, 2 + feed % 2)
                                .mapToObj(term -> (feed % 5 == term ? "title" : "item") + " contains \""
                                        + getWord(feed * term + feed / WORD_COUNT) + "\"")
                                .collect(joining(feed % 50 == 0 ? " or " : " and ")))
                .collect(joining(";\n", "register feed 'news.xml' as news; create feed everything from news;\n", ""));
    }

    private static String createDocument(int firstItem) {
        return IntStream.range(firstItem, firstItem + ITEM_COUNT)
                .mapToObj(item -> "<item><title>" + getWord(item) + "</title><link>https://news.example/" + item
                        + "</link><pubDate>Mon, 05 Jan 2026 10:00:00 GMT</pubDate><description><![CDATA[<p>"
                        + IntStream.rangeClosed(1, 30)
                                .mapToObj(index -> getWord(item * index + index * index))
                                .collect(joining(" "))
                        + " <a href=\"/more\">More &amp; more</a></p>]]></description></item>")
                .collect(joining("\n", "<rss version=\"2.0\"><channel><title>News</title>", "</channel></rss>"));
    }

    private static String getWord(int index) {
        return "word" + Integer.toString(index % WORD_COUNT, Character.MAX_RADIX);
    }
}
