package org.roses.core.regex;

import java.util.List;

/**
 * The literals that every match of a pattern contains, {@link Regex#foldCase case-folded}.
 *
 * @param literals the strings that must all occur
 * @param alternations for each inner list, the requirements of at least one branch must hold
 */
public record RequiredLiterals(List<String> literals, List<List<RequiredLiterals>> alternations) {
    static final RequiredLiterals NONE = new RequiredLiterals(List.of(), List.of());
}
