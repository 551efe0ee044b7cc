package org.roses.querybuilder.plan;

import static java.util.stream.Collectors.joining;
import static org.roses.querybuilder.plan.PlanFormat.formatNumber;

import java.util.Iterator;
import java.util.List;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.explain.Explanation;

/** Writes a plan as indented text. */
final class TextPlanWriter {
    private final StringBuilder text = new StringBuilder();

    private TextPlanWriter() {}

    static String write(Explanation plan) {
        TextPlanWriter writer = new TextPlanWriter();
        writer.writeSummary(plan.summary());
        writer.writeOperatorCosts(plan.operators());
        writer.writeCostliestFeeds(plan.costliestFeeds());
        writer.writeLine("\nNormal form");
        plan.streams().forEach(writer::writeNormalForm);
        writer.writeOmittedCount("  ", plan.moreStreams());
        writer.writeLine("\nShared plan, most expensive input first."
                + " A percentage is the fraction of items that reach the node.");
        plan.trees().forEach(writer::writeTree);
        writer.writeOmittedCount("\n  ", plan.moreTrees());
        writer.writeOperators(plan.operators());
        plan.searches().forEach(writer::writeSearch);
        return writer.text.toString();
    }

    private void writeSummary(Explanation.Summary summary) {
        writeLine("Feeds: " + summary.feeds() + ". Sources: " + summary.sources() + ", with about "
                + formatNumber(summary.itemsPerDay()) + " items per day.");
        writeLine("\nCost in tests per item (algorithm " + summary.algorithm() + ", cost model " + summary.costModel()
                + ")");
        writeLine("  without sharing       " + formatNumber(summary.unsharedCost()));
        writeLine("  without factorization " + formatNumber(summary.flatCost()));
        writeLine("  this plan, estimated  " + formatNumber(summary.estimatedCost()));
        Double observedCost = summary.observedCost();
        writeLine("  this plan, observed   "
                + (observedCost == null
                        ? "no items matched yet, so rates and selectivities may be defaults"
                        : formatNumber(observedCost) + " over " + summary.observedItems() + " items"));
    }

    private void writeCostliestFeeds(List<CostLedger.FeedCost> feeds) {
        if (!feeds.isEmpty()) {
            writeLine("\nCostliest feeds, in estimated CPU seconds so far");
            feeds.forEach(cost -> writeLine("  " + cost.feed() + "  " + formatNumber(cost.workSeconds())
                    + (cost.lagging() ? "  (lagging)" : "")));
        }
    }

    private void writeNormalForm(Explanation.NormalForm stream) {
        String branchPrefix = " ".repeat(stream.name().length() + 3) + "| ";
        writeLine("  " + stream.name() + " = "
                + stream.branches().stream()
                        .map(branch -> branch.predicate().isEmpty()
                                ? branch.input()
                                : branch.input() + "[" + branch.predicate() + "]")
                        .collect(joining("\n" + branchPrefix)));
        writeOmittedCount(branchPrefix, stream.moreBranches());
        stream.operators().forEach(operator -> writeLine(branchPrefix.replace("| ", "  ") + operator));
    }

    private void writeOperatorCosts(Explanation.Operators operators) {
        if (!operators.probes().isEmpty()) {
            writeLine("\nAdditional cost of joins and distinct");
            writeLine("  with nested loops     " + formatNumber(operators.unsharedCost()));
            writeLine("  this plan, estimated  " + formatNumber(operators.estimatedCost()));
        }
    }

    private void writeOperators(Explanation.Operators operators) {
        if (operators.probes().isEmpty()) {
            return;
        }
        writeLine("\nWindows, joins and distinct, most expensive first.");
        for (Explanation.Window window : operators.windows()) {
            writeLine("\n  " + window.name() + ": " + window.extent() + ", for " + window.feeds()
                    + (window.feeds() == 1 ? " feed" : " feeds")
                    + "  (" + formatNumber(window.itemsPerDay()) + " per day, estimated size "
                    + formatNumber(window.estimatedItems())
                    + ", "
                    + window.heldItems() + " in memory, cost " + formatNumber(window.estimatedCost()) + ")");
        }
        writeOmittedCount("\n  ", operators.moreWindows());
        operators.probes().forEach(this::writeProbe);
        writeOmittedCount("\n  ", operators.moreProbes());
    }

    private void writeSearch(Explanation.Search search) {
        writeLine("\nRequests to " + search.source() + ": " + (search.requests().size() + search.moreRequests())
                + " per poll, at a cost of " + formatNumber(search.estimatedCost()) + " (without sharing: "
                + formatNumber(search.unsharedCost()) + ")");
        for (Explanation.Pull request : search.requests()) {
            writeLine("  " + request.condition() + "  (" + formatNumber(request.estimatedItems()) + " items with "
                    + request.fields() + ", cost " + formatNumber(request.cost()) + ")");
            if (!request.query().isEmpty()) {
                writeLine("    " + request.query());
            }
        }
        writeOmittedCount("  ", search.moreRequests());
        for (Explanation.Lookup lookup : search.lookups()) {
            Double pullCost = lookup.costOfPulling();
            writeLine("  one lookup per main item of [" + lookup.condition() + "]  (cost "
                    + formatNumber(lookup.estimatedCost())
                    + (pullCost == null
                            ? ", and the source cannot return the whole window)"
                            : ", versus " + formatNumber(pullCost) + " to fetch the whole window)"));
        }
    }

    private void writeProbe(Explanation.Probe probe) {
        Double observedCost = probe.observedCost();
        writeLine("\n  " + probe.text() + formatTargets(probe.feeds(), probe.moreFeeds()));
        writeLine("  by " + probe.method() + "  (" + formatNumber(probe.itemsPerDay()) + " per day, "
                + formatNumber(100 * probe.chance())
                + "% match, cost " + formatNumber(probe.estimatedCost())
                + (observedCost == null ? "" : ", observed " + formatNumber(observedCost)) + ")");
        if (observedCost != null) {
            writeLine("  " + probe.turnedAway() + " of " + probe.observedItems()
                    + " items were rejected without an index lookup.");
        }
    }

    private void writeTree(Explanation.Tree tree) {
        Double observedCost = tree.observedCost();
        writeLine("\n  " + tree.input() + formatTargets(tree.root()) + "  (" + formatNumber(tree.itemsPerDay())
                + " per day, cost " + formatNumber(tree.estimatedCost())
                + (observedCost == null ? "" : ", observed " + formatNumber(observedCost)) + ")");
        if (!tree.note().isEmpty()) {
            writeLine("  " + tree.note() + ".");
        }
        writeChildren(tree.root(), "  ");
    }

    private void writeChildren(Explanation.Node node, String indent) {
        for (Iterator<Explanation.Node> iterator = node.children().iterator(); iterator.hasNext(); ) {
            Explanation.Node child = iterator.next();
            boolean isLast = !iterator.hasNext() && node.moreChildren() == 0;
            writeLine(indent + (isLast ? "└─ " : "├─ ") + child.test() + "  " + formatNumber(100 * child.selectivity())
                    + "%" + formatTargets(child));
            writeChildren(child, indent + (isLast ? "   " : "│  "));
        }
        writeOmittedCount(indent + "└─ ", node.moreChildren());
    }

    private static String formatTargets(Explanation.Node node) {
        return formatTargets(node.targets(), node.moreTargets());
    }

    private static String formatTargets(List<String> names, int omittedCount) {
        return (names.isEmpty() ? "" : " → " + String.join(", ", names))
                + (omittedCount == 0 ? "" : " and " + omittedCount + " more");
    }

    private void writeOmittedCount(String prefix, int count) {
        if (count > 0) {
            writeLine(prefix + "… and " + count + " more");
        }
    }

    private void writeLine(String line) {
        text.append(line).append('\n');
    }
}
