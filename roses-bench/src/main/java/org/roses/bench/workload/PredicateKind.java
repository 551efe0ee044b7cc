package org.roses.bench.workload;

/** The kinds of predicate that can be generated. */
public enum PredicateKind {
    /** One, two or three words (10, 45 and 45%), all of which an item must contain. */
    CONJUNCTIVE,
    /** Two or three clauses, each one to three alternative words. */
    COMPLEX,
    /** Words, phrases, alternatives, exclusions, prefixes and fields, with 1% regular expressions. */
    MIX
}
