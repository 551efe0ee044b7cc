package org.roses.core.search;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.Field.Standard;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.Predicate;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.regex.Regex;

/**
 * The conditions that a search source accepts, and their costs. Two instances are equal if their SSDL texts,
 * endpoints and source ids are equal. Thread-safe.
 */
public final class SourceCapabilities {
    /** Servers commonly reject URLs of 8,000 characters. */
    private static final int MAX_QUERY_LENGTH = 4_000;

    private final String text;
    private final SearchEndpoint endpoint;
    private final Location location;
    private final RequestCosts requestCosts;
    private final Grammar grammar;
    private final int maxTerms;
    private final PredicateTranslator translator;
    private final Optional<Regex> revisionPattern;

    /** The constants k1 and k2 of the cost model, and the estimated item count of an unfiltered request. */
    public record RequestCosts(double perRequest, double perItem, double sourceSize) {}

    /**
     * The matching behaviour of the source.
     *
     * @param loose whether the source matches more than the language does, for example by stemming
     * @param substrings whether the source matches parts of words
     * @param coveredFields the fields of {@code item} that the source searches
     * @param categories the category values that the source has, or empty if they are unknown
     */
    public record MatchOptions(
            boolean loose, boolean substrings, List<Standard> coveredFields, List<String> categories, int maxTerms) {}

    public SourceCapabilities(
            String text,
            SearchEndpoint endpoint,
            RequestCosts requestCosts,
            Grammar grammar,
            MatchOptions matchOptions,
            Optional<Regex> revisionPattern) {
        this.text = text;
        this.endpoint = endpoint;
        this.location = endpoint.getLocation();
        this.requestCosts = requestCosts;
        this.grammar = grammar;
        this.revisionPattern = revisionPattern;
        this.maxTerms = matchOptions.maxTerms();
        this.translator = new PredicateTranslator(grammar, matchOptions);
    }

    private SourceCapabilities(SourceCapabilities original, Location sourceId) {
        this.text = original.text;
        this.endpoint = original.endpoint;
        this.location = sourceId;
        this.revisionPattern = original.revisionPattern;
        this.requestCosts = original.requestCosts;
        this.grammar = original.grammar;
        this.maxTerms = original.maxTerms;
        this.translator = original.translator;
    }

    public SourceCapabilities withSourceId(Location sourceId) {
        return new SourceCapabilities(this, sourceId);
    }

    /** Translates {@code predicate}, attaching to each atom the term that can be sent to the source. */
    public SearchCondition translateCondition(Predicate predicate) {
        return predicate.toSearchCondition(translator::translateLiteral);
    }

    /**
     * Returns the requests for exactly {@code condition}, one for each available set of exported fields. Empty if the
     * grammar does not derive the condition.
     */
    public List<SearchRequest> buildRequests(SearchCondition condition) {
        if (!condition.canPushDown() || condition.equals(SearchCondition.FALSE)) {
            return List.of();
        }
        SearchCondition sentCondition = condition.toPushedDownCondition();
        return sentCondition.size() > maxTerms
                ? List.of()
                : grammar.buildRequests(sentCondition).stream()
                        .filter(request -> request.query().length() <= MAX_QUERY_LENGTH)
                        .toList();
    }

    /** Returns the field sets that responses may contain. */
    public Set<FieldSet> getExports() {
        return grammar.getExports();
    }

    /** Returns the fields that every response contains. */
    public FieldSet getGuaranteedFields() {
        return getExports().stream().reduce(FieldSet.ALL, FieldSet::intersect);
    }

    /** Returns the tests that the source supports, formatted for messages. */
    public List<String> getSupportedTests() {
        return grammar.getTerminals().stream()
                .filter(terminal -> !terminal.equals(Symbol.Terminal.TRUE))
                .map(Symbol.Terminal::formatTest)
                .toList();
    }

    public SearchEndpoint getEndpoint() {
        return endpoint;
    }

    /** Returns the pattern whose first match in an item id is the revision. */
    public Optional<Regex> getRevisionPattern() {
        return revisionPattern;
    }

    /** Returns the id of the source, which is the location of the endpoint unless the source has moved. */
    public Location getLocation() {
        return location;
    }

    public RequestCosts getRequestCosts() {
        return requestCosts;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SourceCapabilities capabilities
                && text.equals(capabilities.text)
                && endpoint.equals(capabilities.endpoint)
                && location.equals(capabilities.location);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }
}
