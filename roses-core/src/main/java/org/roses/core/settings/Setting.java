package org.roses.core.settings;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.roses.core.text.Durations;

/**
 * The definition of one configuration setting.
 *
 * @param expected describes the valid values, completing the sentence "KEY must be …"
 * @param parser returns the parsed value, or empty for invalid text
 */
public record Setting<T>(String key, String defaultText, String expected, Function<String, Optional<T>> parser) {
    public static final Setting<String> HOST =
            ofPattern("server.host", "127.0.0.1", "[\\w.:%-]+", "an IP address or a host name");
    public static final Setting<Integer> PORT = ofInteger("server.port", "8080", 0, 65_535);
    public static final Setting<String> PUBLIC_IDS =
            ofPattern("server.public-ids", "", "[\\w%~=+,\\s-]*", "a comma-separated list of segments of URL paths");
    public static final Setting<String> BASE_URL = ofPattern(
            "server.base-url",
            "",
            "(https?://[^\\s/?#@]+[^\\s?#]*)?",
            "empty, or a URL such as https://feeds.example.org");
    public static final Setting<Integer> MAX_REQUEST_SIZE = ofByteSize("server.max-request-size", "32 MB");
    public static final Setting<Integer> CACHE_SIZE = ofByteSize("server.cache-size", "64 MB");
    public static final Setting<Integer> HTTP_THREADS = ofInteger("server.threads", "0", 0, 1_000);
    public static final Setting<Integer> MAX_CONNECTIONS = ofInteger("server.max-connections", "20000", 1, 10_000_000);
    public static final Setting<String> DATA_DIRECTORY =
            ofPattern("data.directory", "roses-data", "[^\\x00]+", "the path of a directory");
    public static final Setting<Duration> KEEP_ITEMS = ofDuration("data.keep-items", "30 days");
    public static final Setting<Optional<Duration>> KEEP_RESULTS = new Setting<>(
            "data.keep-results",
            "",
            "empty, or a duration such as 2 years",
            text -> Optional.of(Durations.parse(text).filter(duration -> !duration.isZero()))
                    .filter(duration -> duration.isPresent() || text.isEmpty()));
    public static final Setting<Integer> MAX_SCRIPT_SIZE = ofByteSize("script.max-size", "256 MB");
    public static final Setting<Duration> POLL_INTERVAL = ofDuration("poll.interval", "15 minutes");
    public static final Setting<Duration> MIN_INTERVAL = ofDuration("poll.min-interval", "5 minutes");
    public static final Setting<Duration> MAX_INTERVAL = ofDuration("poll.max-interval", "6 hours");
    public static final Setting<Integer> POLL_BUDGET = ofInteger("poll.requests-per-hour", "0", 0, 999_999_999);
    public static final Setting<Duration> FILE_INTERVAL = ofDuration("poll.file-interval", "30 seconds");
    public static final Setting<Integer> CONCURRENCY = ofInteger("poll.concurrency", "1000", 1, 10_000);
    public static final Setting<Integer> HOST_CONCURRENCY = ofInteger("poll.host-concurrency", "4", 1, 1_000);
    public static final Setting<Duration> FETCH_TIMEOUT = ofDuration("fetch.timeout", "30 seconds");
    public static final Setting<Integer> MAX_DOCUMENT_SIZE = ofByteSize("fetch.max-size", "32 MB");
    public static final Setting<Integer> MAX_REDIRECTS = ofInteger("fetch.max-redirects", "10", 0, 100);
    public static final Setting<String> ALLOW_PRIVATE = ofPattern(
            "fetch.allow-private",
            "",
            "(?:(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?(?:[,\\s]+|$))*",
            "a comma-separated list of hosts, each with an optional port");

    public static final Setting<String> CERTIFICATE =
            ofPattern("fetch.certificate", "", "\\P{Cc}*", "the path of a PEM file");
    public static final Setting<String> PROXY = ofPattern(
            "fetch.proxy",
            "",
            "(?i)(none|(http|socks4a?|socks(5h?)?)://[^\\s/?#]+/?)?",
            "empty, none, or a URL such as http://host:3128 or socks5://host:1080");
    public static final Setting<String> NO_PROXY =
            ofPattern("fetch.no-proxy", "", "[\\w\\s,.:*/\\[\\]-]*", "a comma-separated list of hosts");
    public static final Setting<String> LOG_LEVEL =
            ofPattern("log.level", "info", "(?i)error|warn|info|debug|trace", "error, warn, info, debug or trace");
    public static final Setting<String> LOG_FORMAT = ofPattern("log.format", "text", "(?i)text|json", "text or json");
    public static final Setting<Integer> METRICS_SOURCES = ofInteger("metrics.max-sources", "1000", 0, 1_000_000);
    public static final Setting<String> ALGORITHM =
            ofPattern("plan.algorithm", "vcb", "(?i)vcb|vca|sta|none", "vcb, vca, sta or none");
    public static final Setting<String> COST_MODEL =
            ofPattern("plan.cost-model", "indexed", "(?i)indexed|scan", "indexed or scan");
    public static final Setting<Integer> STA_DEPTH = ofInteger("plan.sta-depth", "3", 1, 5);
    public static final Setting<Integer> DRIFT_PERCENT = ofInteger("plan.drift-percent", "30", 1, 100_000);
    public static final Setting<Integer> BUDGET_PERCENT = ofInteger("plan.budget-percent", "100", 0, 1_000_000);

    public static final Setting<String> PULL_STRATEGY = ofPattern(
            "pull.strategy",
            "random",
            "(?i)exhaustive|dynamic|incremental|random|annealing|genetic|ants",
            "exhaustive, dynamic, incremental, random, annealing, genetic or ants");
    public static final Setting<Integer> PULL_STEPS = ofInteger("pull.steps", "30000", 1, 999_999_999);
    public static final Setting<Integer> PULL_SEED = ofInteger("pull.seed", "1", 0, 999_999_999);
    public static final Setting<Integer> PREVIEW_MILLIS = ofInteger("preview.time-limit-ms", "1000", 1, 600_000);

    public static final Setting<String> MAIL_HOST =
            ofPattern("mail.host", "", "[\\w.:-]*", "empty, a host name or an IP address");
    public static final Setting<Integer> MAIL_PORT = ofInteger("mail.port", "0", 0, 65_535);
    public static final Setting<String> MAIL_SECURITY =
            ofPattern("mail.security", "starttls", "(?i)starttls|tls|none", "starttls, tls or none");
    public static final Setting<String> MAIL_CERTIFICATE =
            ofPattern("mail.certificate", "", "[^\\x00]*", "empty, or the path of a file");
    public static final Setting<String> MAIL_USER = ofPattern("mail.user", "", "\\P{Cc}*", "a single line of text");
    public static final Setting<String> MAIL_PASSWORD = ofPattern("mail.password", "", "(?s).*", "any text");
    public static final Setting<String> MAIL_FROM = ofPattern(
            "mail.from",
            "",
            "([^\\s<>@,;]+@[^\\s<>@,;]+|[^\\p{Cc}<>@]*<[^\\s<>@,;]+@[^\\s<>@,;]+>)?",
            "empty, or an address such as roses@example.org or ROSES <roses@example.org>");
    public static final Setting<Duration> STYLESHEET_TIMEOUT = ofDuration("stylesheet.timeout", "10 seconds");
    public static final Setting<Integer> STYLESHEET_MAX_MEMORY = ofByteSize("stylesheet.max-memory", "256 MB");

    public static final Setting<Integer> HUB_SUBSCRIBERS = ofInteger("hub.max-subscribers", "10000", 0, 10_000_000);

    public static final Setting<String> CLUSTER_NAME =
            ofPattern("cluster.name", "roses", "[A-Za-z0-9-]{1,100}", "1 to 100 ASCII letters, digits and hyphens");
    public static final Setting<Integer> CLUSTER_PARTITIONS = ofInteger("cluster.partitions", "12", 1, 1_024);
    public static final Setting<Integer> CLUSTER_GRACE_MILLIS = ofInteger("cluster.grace-ms", "1000", 0, 600_000);
    public static final Setting<Duration> CLUSTER_KEEP_LOG = ofDuration("cluster.keep-log", "30 days");

    public static final List<Setting<?>> ALL = List.of(
            HOST,
            PORT,
            BASE_URL,
            PUBLIC_IDS,
            MAX_REQUEST_SIZE,
            CACHE_SIZE,
            HTTP_THREADS,
            MAX_CONNECTIONS,
            DATA_DIRECTORY,
            KEEP_ITEMS,
            KEEP_RESULTS,
            MAX_SCRIPT_SIZE,
            POLL_INTERVAL,
            MIN_INTERVAL,
            MAX_INTERVAL,
            POLL_BUDGET,
            FILE_INTERVAL,
            CONCURRENCY,
            HOST_CONCURRENCY,
            FETCH_TIMEOUT,
            MAX_DOCUMENT_SIZE,
            MAX_REDIRECTS,
            ALLOW_PRIVATE,
            CERTIFICATE,
            PROXY,
            NO_PROXY,
            LOG_LEVEL,
            LOG_FORMAT,
            METRICS_SOURCES,
            ALGORITHM,
            COST_MODEL,
            STA_DEPTH,
            DRIFT_PERCENT,
            BUDGET_PERCENT,
            PULL_STRATEGY,
            PULL_STEPS,
            PULL_SEED,
            PREVIEW_MILLIS,
            MAIL_HOST,
            MAIL_PORT,
            MAIL_SECURITY,
            MAIL_CERTIFICATE,
            MAIL_USER,
            MAIL_PASSWORD,
            MAIL_FROM,
            STYLESHEET_TIMEOUT,
            STYLESHEET_MAX_MEMORY,
            HUB_SUBSCRIBERS,
            CLUSTER_NAME,
            CLUSTER_PARTITIONS,
            CLUSTER_GRACE_MILLIS,
            CLUSTER_KEEP_LOG);

    /**
     * Returns the environment variable that overrides this setting: {@code ROSES_SERVER_PORT} for {@code server.port}.
     */
    public String getEnvironmentVariable() {
        return "ROSES_" + key.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }

    private static Setting<String> ofPattern(String key, String defaultText, String pattern, String expected) {
        return new Setting<>(
                key, defaultText, expected, text -> Optional.of(text).filter(value -> value.matches(pattern)));
    }

    private static Setting<Integer> ofInteger(String key, String defaultText, int min, int max) {
        return new Setting<>(
                key,
                defaultText,
                "an integer from " + min + " to " + max,
                text -> Optional.of(text)
                        .filter(value -> value.matches("[0-9]{1,9}"))
                        .map(Integer::valueOf)
                        .filter(value -> value >= min && value <= max));
    }

    private static Setting<Duration> ofDuration(String key, String defaultText) {
        return new Setting<>(
                key,
                defaultText,
                "a duration such as 30 seconds or 2 hours",
                text -> Durations.parse(text).filter(duration -> !duration.isZero()));
    }

    private static Setting<Integer> ofByteSize(String key, String defaultText) {
        return new Setting<>(key, defaultText, "a size from 1 KB to 1 GB, such as 32 MB", ByteSizes::parse);
    }
}
