package org.roses.querybuilder.plan;

import static org.roses.querybuilder.plan.PlanFormat.formatNumber;

import java.util.HashMap;
import java.util.Map;
import org.roses.evaluation.explain.Explanation;

/** Writes a plan in Graphviz's DOT language: inputs on the left, then predicates, then feeds. */
final class DotPlanWriter {
    private final StringBuilder dot =
            new StringBuilder("digraph plan {\n  rankdir=LR;\n  node [fontname=\"Helvetica\"];\n");
    private final Map<String, String> streamIds = new HashMap<>();
    private final Map<String, String> sourceIds = new HashMap<>();
    private int nodeCount;

    private DotPlanWriter() {}

    static String write(Explanation plan) {
        DotPlanWriter writer = new DotPlanWriter();
        for (Explanation.Tree tree : plan.trees()) {
            String label = tree.input() + "\n" + formatNumber(tree.itemsPerDay()) + " a day, cost "
                    + formatNumber(tree.estimatedCost());
            String id = tree.isSource() ? writer.addNode(label, "cylinder") : writer.getOrAddStreamNode(tree.input());
            writer.sourceIds.putIfAbsent(tree.input(), id);
            writer.addChildren(id, tree.root());
        }
        plan.operators().probes().forEach(writer::addProbe);
        for (Explanation.Search search : plan.searches()) {
            String source =
                    writer.sourceIds.computeIfAbsent(search.source(), label -> writer.addNode(label, "cylinder"));
            search.requests()
                    .forEach(request -> writer.addEdge(
                            writer.addNode(request.condition() + "\ncost " + formatNumber(request.cost()), "note"),
                            source));
        }
        return writer.dot.append("}\n").toString();
    }

    private void addChildren(String id, Explanation.Node node) {
        node.targets().forEach(target -> addEdge(id, getOrAddStreamNode(target)));
        for (Explanation.Node child : node.children()) {
            String childId = addNode(child.test() + "\n" + formatNumber(100 * child.selectivity()) + "%", "box");
            addEdge(id, childId);
            addChildren(childId, child);
        }
        int omittedCount = node.moreChildren() + node.moreTargets();
        if (omittedCount > 0) {
            addEdge(id, addNode(omittedCount + " more", "plaintext"));
        }
    }

    /** Dashed edges lead from the window to the probe, and from the probe to the feeds whose items it tests. */
    private void addProbe(Explanation.Probe probe) {
        String id = addNode(
                probe.text() + "\n" + probe.method() + "\n" + formatNumber(100 * probe.chance()) + "% match",
                "hexagon");
        String window = probe.window();
        if (window != null) {
            addEdge(getOrAddStreamNode(window), id + " [style=dashed]");
        }
        probe.feeds().forEach(feed -> addEdge(id, getOrAddStreamNode(feed) + " [style=dashed]"));
    }

    private String getOrAddStreamNode(String name) {
        return streamIds.computeIfAbsent(name, _ -> addNode(name, "ellipse"));
    }

    private String addNode(String label, String shape) {
        String id = "n" + nodeCount++;
        String escaped = label.replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("&", "&amp;")
                .replace("\n", "\\n");
        dot.append("  ")
                .append(id)
                .append(" [label=\"")
                .append(escaped)
                .append("\", shape=")
                .append(shape)
                .append("];\n");
        return id;
    }

    private void addEdge(String from, String to) {
        dot.append("  ").append(from).append(" -> ").append(to).append(";\n");
    }
}
