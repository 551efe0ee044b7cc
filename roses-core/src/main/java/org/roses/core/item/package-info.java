/**
 * The data model. An {@link org.roses.core.item.Item} is a published entry in a format-independent representation. A
 * {@link org.roses.core.item.StreamItem} is an item with its stream position. Absent text is empty, never null.
 */
@NullMarked
package org.roses.core.item;

import org.jspecify.annotations.NullMarked;
