/**
 * Turns a validated statement batch into a {@link org.roses.engine.catalog.CatalogVersion}: allocates result sets, stores
 * the feeds, and updates the declarations, normal forms and sources in memory. Only the catalog thread modifies them.
 */
@NullMarked
package org.roses.engine.catalog;

import org.jspecify.annotations.NullMarked;
