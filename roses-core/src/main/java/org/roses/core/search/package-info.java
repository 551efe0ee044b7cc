/**
 * Sources that support only some conditions. {@link org.roses.core.search.SourceCapabilities} defines those conditions
 * as a context-free grammar and converts each to a {@link org.roses.core.search.SearchRequest}. Request planning is in
 * the evaluation module.
 */
@NullMarked
package org.roses.core.search;

import org.jspecify.annotations.NullMarked;
