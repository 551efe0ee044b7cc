package org.roses.core.search;

import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;

/**
 * One query to a search source.
 *
 * @param condition the condition that the source evaluates
 * @param exports the fields that the response contains
 * @param query the value of {@code {query}} in the URL
 */
public record SearchRequest(SearchCondition condition, FieldSet exports, String query) {}
