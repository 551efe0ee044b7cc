package org.roses.evaluation.pull;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchTerm;
import org.roses.core.search.SearchRequirement;
import org.roses.core.search.SourceCapabilities;
import org.roses.evaluation.capability.CardinalityEstimator;
import org.roses.evaluation.capability.GenCompact;
import org.roses.evaluation.capability.SearchCostModel;

/** Formats the error for a feed that a search source cannot serve. It names the tests that cause the error. */
final class UnsupportedFeedMessage {
    private static final int MAX_CONDITION_LENGTH = 200;
    private static final int MAX_NAMED_TESTS = 5;

    private UnsupportedFeedMessage() {}

    static String format(SearchRequirement requirement) {
        SourceCapabilities capabilities = requirement.capabilities();
        List<String> supportedTests = capabilities.getSupportedTests();
        return "The search source at " + capabilities.getEndpoint() + " supports no request for "
                + requirement
                        .condition()
                        .map(UnsupportedFeedMessage::formatCondition)
                        .orElse("all items") + ". "
                + formatCause(requirement)
                + (supportedTests.isEmpty() ? "" : " Supported tests: " + String.join(", ", supportedTests) + ".");
    }

    private static String formatCause(SearchRequirement requirement) {
        SourceCapabilities capabilities = requirement.capabilities();
        GenCompact planner =
                new GenCompact(new SearchCostModel(capabilities, new CardinalityEstimator(capabilities, List.of())));
        SearchCondition condition = requirement.toSearchCondition();
        if (planner.findPlan(condition, Set.of()).isPresent()) {
            return "The feed requires " + new FieldSet(false, requirement.fields())
                    + ", but the responses contain only " + capabilities.getGuaranteedFields() + ".";
        }
        if (requirement.condition().isEmpty()) {
            return "Filter the source with a supported test.";
        }
        List<SearchCondition> literals = condition.getOperands(SearchCondition.Kind.ANY).stream()
                .filter(alternative -> planner.findPlan(alternative, Set.of()).isEmpty())
                .limit(MAX_NAMED_TESTS)
                .flatMap(SearchCondition::getLiterals)
                .toList();
        if (literals.stream().allMatch(SearchCondition::canPushDown)) {
            return "Its description has no request that consists only of "
                    + formatTests(literals.stream()
                            .flatMap(literal -> literal.getTerm().stream())
                            .map(SearchTerm::text))
                    + ". Add or remove a test.";
        }
        return "It cannot search for "
                + formatTests(literals.stream()
                        .filter(literal -> !literal.canPushDown())
                        .map(Object::toString))
                + ". Replace that test, or combine it with a supported test by using 'and'.";
    }

    private static String formatTests(Stream<String> tests) {
        return tests.distinct()
                .limit(MAX_NAMED_TESTS)
                .map(UnsupportedFeedMessage::formatCondition)
                .collect(Collectors.joining(", "));
    }

    private static String formatCondition(Object condition) {
        String text = condition.toString();
        return "[" + (text.length() > MAX_CONDITION_LENGTH ? text.substring(0, MAX_CONDITION_LENGTH) + "…" : text)
                + "]";
    }
}
