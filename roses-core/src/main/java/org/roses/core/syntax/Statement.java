package org.roses.core.syntax;

import java.util.List;
import java.util.Optional;

/** One statement of a script. */
public sealed interface Statement {
    /** {@code register feed "world.xml" as world every 6 hours}. */
    record Register(
            SourcePosition start,
            SourcePosition end,
            SyntaxToken kind,
            SyntaxToken location,
            SyntaxToken name,
            List<Option> options)
            implements Statement {}

    /** {@code create feed volcanoes from world where title contains "volcano"}. */
    record Create(
            SourcePosition start,
            SourcePosition end,
            boolean orReplace,
            boolean isPublic,
            SyntaxToken name,
            Optional<SyntaxToken> title,
            Query query)
            implements Statement {}

    /** {@code subscribe to volcanoes output mail "me@example.org" every 3 hours}. */
    record Subscribe(
            SourcePosition start,
            SourcePosition end,
            SyntaxToken feed,
            Optional<Condition> where,
            Optional<SyntaxToken> stylesheet,
            SyntaxToken channel,
            SyntaxToken target,
            List<Option> options)
            implements Statement {}

    /** {@code drop feed volcanoes}. */
    record Drop(SyntaxToken kind, SyntaxToken name) implements Statement {}

    /** A statement with a syntax error that would have declared {@code name}. */
    record Invalid(SyntaxToken name) implements Statement {}

    /** A keyword and its arguments: {@code header "Accept" = env "TYPE"} has the arguments Accept, env and TYPE. */
    record Option(SyntaxToken keyword, List<SyntaxToken> arguments) {}
}
