package org.roses.bench.workload;

import com.rometools.rome.feed.synd.SyndEntry;
import com.rometools.rome.io.FeedException;
import com.rometools.rome.io.SyndFeedInput;
import com.rometools.rome.io.XmlReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.roses.core.RosesException;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.VisibleText;

/** Reads a directory of real feeds, with Rome so that the markup stays as its publishers wrote it. */
public final class FeedCorpusReader {
    private FeedCorpusReader() {}

    /** Skips the items without a body, and the few in which jsoup, which the peers use, finds other words than ROSES. */
    static Corpus readCorpus(Path directory) {
        List<Article> articles = readDocuments(directory).stream()
                .flatMap(document -> parseEntries(document).orElse(List.of()).stream())
                .map(FeedCorpusReader::toArticle)
                .filter(article -> !article.description().isEmpty()
                        && TokenizedText.of(article.description())
                                .toList()
                                .equals(TokenizedText.of(Jsoup.parseBodyFragment(article.html())
                                                .text())
                                        .toList()))
                .toList();
        if (articles.isEmpty()) {
            throw new RosesException(directory + ": the directory contains no feed with an item that has a body");
        }
        return Corpus.of(articles);
    }

    public static List<byte[]> readDocuments(Path directory) {
        try (Stream<Path> files = Files.list(directory)) {
            List<byte[]> documents = new ArrayList<>();
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                documents.add(Files.readAllBytes(file));
            }
            return documents;
        } catch (IOException exception) {
            throw new RosesException(directory + ": " + RosesException.getReason(exception), exception);
        }
    }

    /** Returns empty if Rome rejects {@code document}. */
    public static Optional<List<SyndEntry>> parseEntries(byte[] document) {
        try (XmlReader reader = new XmlReader(new ByteArrayInputStream(document))) {
            return Optional.of(new SyndFeedInput().build(reader).getEntries());
        } catch (IOException | FeedException | IllegalArgumentException exception) {
            return Optional.empty();
        }
    }

    /** Removes the characters from {@code text} that an RSS title may or may not treat as markup. */
    public static String toPlainText(String text) {
        return VisibleText.collapseWhitespace(text.replaceAll("[<>&]", " "));
    }

    private static Article toArticle(SyndEntry entry) {
        String html = Stream.concat(entry.getContents().stream(), Stream.ofNullable(entry.getDescription()))
                .flatMap(content -> Stream.ofNullable(content.getValue()))
                .map(VisibleText::decodeWindows1252)
                .findFirst()
                .orElse("");
        String title = VisibleText.ofMixed(Objects.requireNonNullElse(entry.getTitle(), ""));
        return new Article(toPlainText(title), VisibleText.ofHtml(html), "", html);
    }
}
