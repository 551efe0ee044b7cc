package org.roses.evaluation.preview;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.evaluation.normalization.PlanInputs;

/** The plan of an unsaved feed: a list of steps with all names resolved. Immutable. */
public final class PreviewPlan {
    /** A union or an {@code and} with more operands than this is a single step. */
    private static final int MAX_SPLIT_OPERANDS = 24;

    private static final int MAX_TEXT_LENGTH = 500;

    private final List<Step> steps = new ArrayList<>();

    /** @param normalForms returns the normal form of any name that the feed references */
    public PreviewPlan(PlanNode definition, Function<Identifier, PlanNode> normalForms) {
        new StepBuilder(normalForms).addSteps(definition, true);
    }

    /** Returns all sources that the feed's items can come from. */
    public Set<Location> getSources() {
        return PlanInputs.ofTransitive(getInputs()).sources();
    }

    /** Returns the names of the feeds whose results this feed reads. */
    public List<Identifier> getInputFeedNames() {
        return PlanInputs.of(getInputs()).outputs().stream()
                .map(output -> new Identifier(output.toString()))
                .toList();
    }

    List<Step> getSteps() {
        return steps;
    }

    /** Returns the normal forms of the feed's inputs. */
    List<PlanNode> getInputs() {
        return streamStepsOfKind(Preview.Kind.INPUT).map(Step::expression).toList();
    }

    Stream<Step> streamStepsOfKind(Preview.Kind kind) {
        return steps.stream().filter(step -> step.kind() == kind);
    }

    /** Returns the last step of the main stream before the joins. */
    Step getLastStatelessStep() {
        return steps.stream()
                .filter(step -> step.onMainStream() && step.isStateless())
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    /** Returns the join and {@code distinct} steps. */
    List<Step> getStatefulSteps() {
        return steps.stream()
                .filter(step -> step.onMainStream() && !step.isStateless())
                .toList();
    }

    private final class StepBuilder {
        private final Function<Identifier, PlanNode> normalForms;

        StepBuilder(Function<Identifier, PlanNode> normalForms) {
            this.normalForms = normalForms;
        }

        Step addSteps(PlanNode stream, boolean onMainStream) {
            return switch (stream) {
                case PlanNode.Filter filter -> addFilterSteps(filter, onMainStream);
                case PlanNode.Union union -> addUnionSteps(union, onMainStream);
                case PlanNode.Join join -> {
                    Step mainStep = addSteps(join.main(), true);
                    Step windowStep = addStep(
                            Preview.Kind.WINDOW,
                            join.window().size(),
                            List.of(addSteps(join.window().stream(), false)),
                            join.window(),
                            false);
                    yield addStep(
                            Preview.Kind.JOIN,
                            join.kind() + " with [" + join.condition() + "] as " + join.name(),
                            List.of(mainStep, windowStep),
                            join,
                            true);
                }
                case PlanNode.Distinct distinct ->
                    addStep(
                            Preview.Kind.DISTINCT,
                            distinct.formatClause(),
                            List.of(addSteps(distinct.input(), true)),
                            distinct,
                            true);
                case PlanNode.Scan _, PlanNode.Reference _, PlanNode.MaterializedStream _ ->
                    addStep(Preview.Kind.INPUT, stream, List.of(), resolveReferences(stream), onMainStream);
                case PlanNode.Window _ -> throw new IllegalArgumentException("A window must be in a join: " + stream);
            };
        }

        private Step addFilterSteps(PlanNode.Filter filter, boolean onMainStream) {
            Step step = addSteps(filter.input(), onMainStream);
            boolean splitOperands = filter.predicate() instanceof Predicate.And and
                    && and.operands().size() <= MAX_SPLIT_OPERANDS;
            for (Predicate operand :
                    splitOperands ? ((Predicate.And) filter.predicate()).operands() : List.of(filter.predicate())) {
                step = addStep(
                        Preview.Kind.FILTER,
                        operand,
                        List.of(step),
                        new PlanNode.Filter(filter.input(), operand),
                        onMainStream);
            }
            return step;
        }

        private Step addUnionSteps(PlanNode.Union union, boolean onMainStream) {
            int operandCount = union.operands().size();
            return operandCount > MAX_SPLIT_OPERANDS
                    ? addStep(
                            Preview.Kind.INPUT,
                            operandCount + " inputs",
                            List.of(),
                            resolveReferences(union),
                            onMainStream)
                    : addStep(
                            Preview.Kind.UNION,
                            "union",
                            Lists.map(union.operands(), operand -> addSteps(operand, onMainStream)),
                            union,
                            onMainStream);
        }

        private PlanNode resolveReferences(PlanNode stream) {
            return stream instanceof PlanNode.Reference reference
                    ? normalForms.apply(reference.name())
                    : stream.mapOperands(this::resolveReferences);
        }

        private Step addStep(
                Preview.Kind kind, Object description, List<Step> inputs, PlanNode expression, boolean onMainStream) {
            String text = description.toString();
            if (text.codePointCount(0, text.length()) > MAX_TEXT_LENGTH) {
                text = text.substring(0, text.offsetByCodePoints(0, MAX_TEXT_LENGTH)) + "…";
            }
            Step step = new Step(steps.size(), kind, text, inputs, expression, onMainStream);
            steps.add(step);
            return step;
        }
    }
}
