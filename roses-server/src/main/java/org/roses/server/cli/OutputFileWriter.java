package org.roses.server.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Subscription;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.dissemination.deliver.AtomicFile;
import org.roses.dissemination.deliver.FeedFileRenderer;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;
import org.roses.dissemination.render.TextWriter;
import org.roses.engine.batch.BatchJob;

/**
 * Writes the files of {@code roses run}, in which a source that failed keeps its previous items. A file does not record
 * the source of an item, so it keeps every item that none of its sources has returned in this run.
 */
final class OutputFileWriter {
    private final BatchJob job;
    private final List<PollResult> polls;
    // The sources that failed, and the OPML lists that contain them.
    private final Set<Location> incompleteInputs = new HashSet<>();
    // The sources that failed, and the OPML lists whose members all failed.
    private final Set<Location> failedInputs = new HashSet<>();
    private final Map<OutputFormat, Map<String, List<Source>>> sourcesByKeyByFormat = new EnumMap<>(OutputFormat.class);

    OutputFileWriter(BatchJob job, List<PollResult> polls) {
        this.job = job;
        this.polls = polls;
        polls.stream()
                .filter(PollResult::isFailed)
                .forEach(poll -> incompleteInputs.addAll(poll.source().getInputLocations()));
        failedInputs.addAll(incompleteInputs);
        polls.stream()
                .filter(poll -> !poll.isFailed() && !poll.source().isList())
                .forEach(poll -> poll.source().getInputLocations().forEach(failedInputs::remove));
    }

    void writeFeed(Identifier feed, FeedPage page, Path file, OutputFormat format) {
        if (!mustPreserveFile(feed, file)) {
            FeedPage mergedPage = mergePreviousItems(feed, page, file, format);
            AtomicFile.replaceFile(file, out -> format.writePage(mergedPage, out));
        }
    }

    void writeSubscription(Identifier stream, FeedPage page, Subscription subscription, Settings settings) {
        Path file = subscription.getOutputFile().orElseThrow().path();
        if (mustPreserveFile(stream, file)) {
            return;
        }
        if (subscription.stylesheet().isEmpty()) {
            FeedFileRenderer.writeFile(
                    mergePreviousItems(stream, page, file, FeedFileRenderer.getFormat(subscription)),
                    subscription,
                    settings);
            return;
        }
        // The output of a stylesheet cannot be parsed, so its items are saved next to it.
        Path itemFile = file.resolveSibling("." + file.getFileName() + ".items");
        FeedPage mergedPage = mergePreviousItems(stream, page, itemFile, OutputFormat.ATOM)
                .withItemLimit(FeedFileRenderer.getItemLimit(subscription));
        FeedFileRenderer.writeFile(mergedPage, subscription, settings);
        if (job.getInputs(stream).anyMatch(OutputFileWriter::canFailPartially)) {
            writePrivateFile(itemFile, OutputFormat.ATOM.renderPage(mergedPage));
        }
    }

    /** A timeout must not empty a published feed, or add spurious items to it by emptying the window of an anti join. */
    private boolean mustPreserveFile(Identifier stream, Path file) {
        return !failedInputs.isEmpty()
                && job.getInputs(stream).anyMatch(failedInputs::containsAll)
                && Files.exists(file);
    }

    private static boolean canFailPartially(Set<Location> inputs) {
        return inputs.size() > 1 || inputs.stream().anyMatch(Location.FeedList.class::isInstance);
    }

    private FeedPage mergePreviousItems(Identifier stream, FeedPage page, Path file, OutputFormat format) {
        if (incompleteInputs.isEmpty()
                || !Files.isRegularFile(file)
                || job.getInputs(stream).allMatch(this::isComplete)) {
            return page;
        }
        List<Set<Location>> inputs = job.getInputs(stream).toList();
        // A main item may have matched an item of a failed source in a window.
        Set<Location> decidedInputs = inputs.stream().skip(1).allMatch(this::isComplete) ? inputs.getFirst() : Set.of();
        Map<String, List<Source>> sourcesByKey = sourcesByKeyByFormat.computeIfAbsent(format, this::indexPolledItems);
        Set<String> pageKeys =
                page.items().stream().map(item -> getKey(item.item(), format)).collect(Collectors.toSet());
        Stream<StreamItem> keptItems = OutputFileReader.readItems(file, format).stream()
                .filter(previous -> {
                    String key = getKey(previous.item(), format);
                    return !pageKeys.contains(key)
                            && sourcesByKey.getOrDefault(key, List.of()).stream()
                                    .noneMatch(source -> source.isIncludedIn(decidedInputs));
                });
        return page.withItems(Stream.concat(page.items().stream(), keptItems)
                .sorted(Comparator.comparingLong(item -> -item.position().timestamp()))
                .toList());
    }

    private boolean isComplete(Set<Location> inputs) {
        return Collections.disjoint(inputs, incompleteInputs);
    }

    private Map<String, List<Source>> indexPolledItems(OutputFormat format) {
        Map<String, List<Source>> sourcesByKey = new HashMap<>();
        for (PollResult poll : polls) {
            poll.getChangedItems()
                    .forEach(item -> sourcesByKey
                            .computeIfAbsent(getKey(item, format), _ -> new ArrayList<>())
                            .add(poll.source()));
        }
        return sourcesByKey;
    }

    /** Text and HTML have no ids, and HTML has only HTTP links. */
    private static String getKey(Item item, OutputFormat format) {
        return format == OutputFormat.TEXT || format == OutputFormat.HTML
                ? (item.link().matches("(?is)https?://.*") ? item.link() : "") + " " + TextWriter.getHeadline(item)
                : item.id();
    }

    /** Only the owner can read the file, because it may be in a web root and has fields that the stylesheet omits. */
    private static void writePrivateFile(Path file, byte[] content) {
        try {
            Path tempFile =
                    Files.createTempFile(requireNonNull(file.toAbsolutePath().getParent()), ".roses-", ".part");
            try {
                Files.move(Files.write(tempFile, content), file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(tempFile);
            }
        } catch (IOException failure) {
            throw new RosesException(file + " cannot be written: " + RosesException.getReason(failure), failure);
        }
    }
}
