package org.roses.bench.joins;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.roses.bench.workload.Article;
import org.roses.bench.workload.Corpus;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;

/**
 * Generates an item stream that is longer than the corpus. Repeating the corpus would give every item a dozen
 * duplicates, so each article occurs once, and the other titles are sampled word by word from the corpus's titles. One
 * title in ten is a near-duplicate of an earlier title.
 */
final class TitleGenerator {
    private static final int ITEMS_PER_NEAR_DUPLICATE = 10;

    private final Corpus corpus;
    private final Random random;
    private final List<String> words;
    private final List<StreamItem> streamItems = new ArrayList<>();

    private TitleGenerator(Corpus corpus, long seed) {
        this.corpus = corpus;
        this.random = new Random(seed);
        this.words = corpus.articles().stream()
                .flatMap(article -> splitWords(article.title()).stream())
                .toList();
    }

    /**
     * Generates one item per second. The first {@code prefillCount} items come from source 0; after them, the two
     * sources alternate.
     */
    static List<StreamItem> generateTitles(
            Corpus corpus, int prefillCount, int pairCount, int maxDuplicateDistance, long seed) {
        TitleGenerator generator = new TitleGenerator(corpus, seed);
        int totalCount = prefillCount + 2 * pairCount;
        int articleInterval = Math.max(1, totalCount / corpus.articles().size()) | 1;
        for (int itemId = 0; itemId < totalCount; itemId++) {
            generator.addItem(
                    itemId,
                    itemId < prefillCount ? 0 : (itemId - prefillCount) % 2,
                    articleInterval,
                    maxDuplicateDistance);
        }
        return generator.streamItems;
    }

    private void addItem(int itemId, int sourceId, int articleInterval, int maxDuplicateDistance) {
        Article article = corpus.articles()
                .get(itemId / articleInterval % corpus.articles().size());
        String link = "https://news.example/" + itemId;
        List<String> titleWords = new ArrayList<>(splitWords(article.title()));
        if (itemId > 0 && random.nextInt(ITEMS_PER_NEAR_DUPLICATE) == 0) {
            Item earlierItem = streamItems
                    .get(itemId - 1 - random.nextInt(Math.min(itemId, maxDuplicateDistance)))
                    .item();
            link = earlierItem.link() + (earlierItem.link().contains("?") ? "" : "?utm_source=feed");
            titleWords = createNearDuplicate(earlierItem.title());
        } else if (itemId % articleInterval != 0
                || itemId / articleInterval >= corpus.articles().size()) {
            titleWords.replaceAll(word -> getRandomWord());
        }
        streamItems.add(new Article(String.join(" ", titleWords), article.description(), article.category())
                .toStreamItem(itemId, sourceId, 1_000L * itemId, link));
    }

    /** Returns the words of {@code title} with a random word prepended or one word replaced. */
    private List<String> createNearDuplicate(String title) {
        List<String> titleWords = new ArrayList<>(splitWords(title));
        if (random.nextBoolean()) {
            titleWords.add(0, getRandomWord());
        } else {
            titleWords.set(random.nextInt(titleWords.size()), getRandomWord());
        }
        return titleWords;
    }

    private String getRandomWord() {
        return words.get(random.nextInt(words.size()));
    }

    private static List<String> splitWords(String title) {
        return List.of(title.split(" ", -1));
    }
}
