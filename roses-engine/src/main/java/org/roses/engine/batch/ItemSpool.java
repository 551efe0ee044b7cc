package org.roses.engine.batch;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.PollResult;
import org.roses.store.ItemCodec;

/**
 * Holds the polled items of one run. Past a memory budget, the items of a poll move to an unlinked temporary file, and
 * only a stub without content stays in memory for each. The file is closed when the spool is unreachable. Thread-safe.
 */
final class ItemSpool {
    private final IdentityHashMap<Item, Extent> extentsByStub = new IdentityHashMap<>();
    private final IdentityHashMap<List<Item>, List<Item>> stubsByItemList = new IdentityHashMap<>();
    private @Nullable FileChannel file;
    private long availableBytes;

    private record Extent(long offset, int length) {}

    ItemSpool(long maxBytes) {
        this.availableBytes = maxBytes;
    }

    /** Returns empty if {@code poll} fits into memory, else a copy whose list of new items reads from the file. */
    synchronized Optional<PollResult> addPoll(PollResult poll) {
        PollResult.ItemChanges changes = poll.changes().orElse(null);
        if (changes == null) {
            return Optional.empty();
        }
        long byteCount =
                changes.newItems().stream().mapToLong(Item::estimateBytes).sum();
        if (byteCount <= availableBytes) {
            availableBytes -= byteCount;
            return Optional.empty();
        }
        List<Item> stubs = Lists.map(changes.newItems(), this::writeItem);
        List<Item> items = Lists.mapLazily(Lists.map(stubs, extentsByStub::get), this::readItem);
        stubsByItemList.put(items, stubs);
        return Optional.of(new PollResult(poll.source(), poll.state(), Optional.of(changes.withNewItems(items))));
    }

    /** Returns whether all items are in memory. */
    synchronized boolean isEmpty() {
        return file == null;
    }

    /** Returns the stubs of a poll's {@code newItems}, or the items themselves if they are in memory. */
    synchronized List<Item> getStubs(List<Item> newItems) {
        return stubsByItemList.getOrDefault(newItems, newItems);
    }

    /** Returns a function that restores the content of each stub among {@code streamItems}, and keeps a changed id. */
    synchronized UnaryOperator<StreamItem> createContentLoader(List<StreamItem> streamItems) {
        Map<Long, Extent> extentsByItemId = new HashMap<>();
        for (StreamItem streamItem : streamItems) {
            extentsByItemId.computeIfAbsent(streamItem.position().itemId(), _ -> extentsByStub.get(streamItem.item()));
        }
        return stub -> {
            Extent extent = extentsByItemId.get(stub.position().itemId());
            return extent == null
                    ? stub
                    : stub.withItem(readItem(extent).withId(stub.item().id()));
        };
    }

    private Item writeItem(Item item) {
        byte[] bytes = ItemCodec.write(item);
        Item stub = new StreamItem(StreamPosition.START, 0, 0, item)
                .withoutContent()
                .item();
        try {
            if (file == null) {
                file = FileChannel.open(Files.createTempFile("roses", null), READ, WRITE, DELETE_ON_CLOSE);
            }
            extentsByStub.put(stub, new Extent(file.size(), bytes.length));
            Channels.newOutputStream(file.position(file.size())).write(bytes);
        } catch (IOException failure) {
            throw createTempFileException(failure);
        }
        return stub;
    }

    private synchronized Item readItem(Extent extent) {
        try {
            return ItemCodec.read(Channels.newInputStream(requireNonNull(file).position(extent.offset))
                    .readNBytes(extent.length));
        } catch (IOException failure) {
            throw createTempFileException(failure);
        }
    }

    private static RosesException createTempFileException(IOException failure) {
        return new RosesException(
                "the temporary file for polled items could not be used: " + RosesException.getReason(failure), failure);
    }
}
