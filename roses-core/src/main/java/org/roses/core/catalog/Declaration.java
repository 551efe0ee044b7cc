package org.roses.core.catalog;

import java.util.Optional;
import java.util.function.Function;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.source.SourceBinding;
import org.roses.core.source.SourceOptions;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.SourcePosition;

/** The declaration of a named source, feed or subscription. */
public sealed interface Declaration {
    Identifier name();

    Script script();

    /** Returns the start offset of the statement in the script text. */
    int startOffset();

    default SourcePosition getStartPosition() {
        return new SourcePosition(script(), startOffset());
    }

    /** Returns the end offset of the statement in the script text. */
    int endOffset();

    default Script.Owner getOwner() {
        return script().getOwner();
    }

    /** Returns the source text of the statement. */
    default String getText() {
        return script().getText().substring(startOffset(), endOffset());
    }

    /** Returns the stream that the name denotes. */
    PlanNode expression();

    /** Returns the keyword that follows {@code drop} for this declaration. */
    default String getKind() {
        return subscription().isPresent() ? "subscription" : this instanceof OfFeed ? "feed" : "source";
    }

    default Optional<Subscription> subscription() {
        return Optional.empty();
    }

    /** A {@code register} statement. Its source id equals its location until {@link SourceIdResolver} has run. */
    record OfSource(
            Identifier name,
            Script script,
            int startOffset,
            int endOffset,
            SourceBinding binding,
            SourceOptions options)
            implements Declaration {
        /** Returns the location that the statement specifies. */
        public Location location() {
            return binding.location();
        }

        OfSource withBinding(SourceBinding newBinding) {
            return new OfSource(
                    name, script, startOffset, endOffset, newBinding, options.withSourceId(newBinding.sourceId()));
        }

        @Override
        public PlanNode expression() {
            return new PlanNode.Scan(binding.sourceId());
        }
    }

    /**
     * A {@code create feed} statement, or the stream that a {@code subscribe} statement delivers. The title defaults to
     * the name.
     */
    record OfFeed(
            Identifier name,
            Script script,
            int startOffset,
            int endOffset,
            String title,
            boolean isPublic,
            PlanNode expression,
            Optional<Subscription> subscription)
            implements Declaration {
        /** Returns whether this is a public feed, or a subscription that writes a public feed to a file. */
        public boolean hasPublicOutput(Function<Identifier, Optional<? extends Declaration>> declarationLookup) {
            return isPublic
                    || subscription
                            .filter(target -> target.getOutputFile().isPresent())
                            .flatMap(target -> declarationLookup.apply(target.feed()))
                            .filter(declaration -> declaration instanceof OfFeed feed && feed.isPublic)
                            .isPresent();
        }

        OfFeed withExpression(PlanNode newExpression) {
            return new OfFeed(name, script, startOffset, endOffset, title, isPublic, newExpression, subscription);
        }
    }
}
