package org.roses.bench.pipeline;

import com.rometools.rome.feed.synd.SyndEntry;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.matching.LuceneMatcher;
import org.roses.bench.reading.RomeReader;
import org.roses.bench.workload.Article;
import org.roses.bench.workload.FeedCorpusReader;
import org.roses.bench.workload.Workload;
import org.roses.core.Lists;

/**
 * The peer. Several threads fetch documents, parse them with Rome, and match them in batches with Lucene Monitor. One
 * thread at a time commits a whole batch to SQLite, with one row per match.
 */
final class BaselinePipeline implements AutoCloseable {
    private static final int BATCH_SIZE = 4_096;

    private final HttpClient httpClient =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Set<String> seenUris = ConcurrentHashMap.newKeySet();
    private final LuceneMatcher monitor;
    private final Connection database;
    private long itemCount;

    BaselinePipeline(Workload workload, Path file) throws IOException, SQLException {
        this.monitor = new LuceneMatcher(workload, 1);
        this.database = DriverManager.getConnection("jdbc:sqlite:" + file
                + "?journal_mode=WAL&synchronous=FULL&cache_size=-262144&jdbc.get_generated_keys=false");
        try (Statement statement = database.createStatement()) {
            statement.execute(
                    "CREATE TABLE item (number INTEGER PRIMARY KEY, id TEXT UNIQUE, title TEXT, link TEXT, body TEXT, published INTEGER)");
            statement.execute(
                    "CREATE TABLE match (feed INTEGER, item INTEGER, PRIMARY KEY (feed, item)) WITHOUT ROWID");
        }
        database.setAutoCommit(false);
    }

    /** Polls every source {@code rounds} times, and blocks until all items are committed. */
    void ingestFeeds(FakeFeedServer feedServer, int rounds) {
        int threadCount = Runtime.getRuntime().availableProcessors() + 1;
        List<List<SyndEntry>> batches = Stream.<List<SyndEntry>>generate(ArrayList::new)
                .limit(threadCount)
                .toList();
        FakeFeedServer.pollAllSources(rounds, threadCount, sourceId -> {
            List<SyndEntry> batch = batches.get(sourceId % threadCount);
            byte[] document = httpClient
                    .sendAsync(
                            HttpRequest.newBuilder(URI.create(feedServer.getUrl(sourceId)))
                                    .build(),
                            HttpResponse.BodyHandlers.ofByteArray())
                    .join()
                    .body();
            FeedCorpusReader.parseEntries(document).orElseThrow().stream()
                    .filter(entry -> seenUris.add(entry.getUri()))
                    .forEach(batch::add);
            if (batch.size() >= BATCH_SIZE) {
                matchAndCommit(batch);
            }
        });
        batches.parallelStream().filter(batch -> !batch.isEmpty()).forEach(this::matchAndCommit);
    }

    /** Returns the ids of a feed's items. */
    List<String> getItemIds(int feedId) throws SQLException {
        try (PreparedStatement query =
                database.prepareStatement("SELECT id FROM match JOIN item ON item = number WHERE feed = ?")) {
            query.setInt(1, feedId);
            List<String> ids = new ArrayList<>();
            for (ResultSet row = query.executeQuery(); row.next(); ) {
                ids.add(row.getString(1));
            }
            return ids;
        }
    }

    private void matchAndCommit(List<SyndEntry> batch) {
        List<int[]> feedIdsByItem = new ArrayList<>();
        monitor.match(
                Lists.map(batch, entry -> {
                    RomeReader.ParsedItem parsedItem = RomeReader.toParsedItem(entry);
                    return new Article(
                            parsedItem.title(),
                            parsedItem.text(),
                            entry.getCategories().isEmpty()
                                    ? ""
                                    : entry.getCategories().get(0).getName());
                }),
                feedIdsByItem::add);
        try {
            commitBatch(batch, feedIdsByItem);
        } catch (SQLException exception) {
            throw new IllegalStateException(exception);
        }
        batch.clear();
    }

    /** Sorts the matches first, so that each page of the match table is accessed once. */
    private synchronized void commitBatch(List<SyndEntry> batch, List<int[]> feedIdsByItem) throws SQLException {
        LongArrayList matches = new LongArrayList();
        try (PreparedStatement insertItem = database.prepareStatement("INSERT INTO item VALUES (?, ?, ?, ?, ?, ?)");
                PreparedStatement insertMatch = database.prepareStatement("INSERT INTO match VALUES (?, ?)")) {
            for (int index = 0; index < batch.size(); index++) {
                SyndEntry entry = batch.get(index);
                addBatchRow(
                        insertItem,
                        ++itemCount,
                        entry.getUri(),
                        entry.getTitle(),
                        entry.getLink(),
                        entry.getDescription() == null
                                ? ""
                                : entry.getDescription().getValue(),
                        entry.getPublishedDate().toInstant().toEpochMilli());
                for (int feedId : feedIdsByItem.get(index)) {
                    matches.add(((long) feedId << Integer.SIZE) | itemCount);
                }
            }
            insertItem.executeBatch();
            matches.unstableSort(null);
            for (long pair : matches) {
                addBatchRow(insertMatch, pair >> Integer.SIZE, (int) pair);
            }
            insertMatch.executeBatch();
        }
        database.commit();
    }

    private static void addBatchRow(PreparedStatement statement, @Nullable Object... values) throws SQLException {
        for (int index = 0; index < values.length; index++) {
            statement.setObject(index + 1, values[index]);
        }
        statement.addBatch();
    }

    @Override
    public void close() throws IOException, SQLException {
        monitor.close();
        database.close();
    }
}
