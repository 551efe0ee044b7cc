/**
 * The catalog of declarations, and the semantic analysis of statements that update it.
 *
 * <p>An update has two phases. {@link org.roses.core.catalog.Catalog#prepareUpdate} validates statements without
 * modifying the catalog, and returns a {@link org.roses.core.catalog.CatalogDiff} or throws with all diagnostics. The
 * caller persists the diff and then applies it. The cost is proportional to the size of the batch, unless the batch
 * changes a name that other feeds reference.
 */
@NullMarked
package org.roses.core.catalog;

import org.jspecify.annotations.NullMarked;
