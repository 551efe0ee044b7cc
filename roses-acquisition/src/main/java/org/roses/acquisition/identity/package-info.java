/**
 * Distinguishes new items from known items.
 *
 * <p>Each source has a bounded fingerprint table with a few hashes for each item that its documents have contained.
 * Detection needs only that table, so an item stays known after the item itself is deleted.
 */
@NullMarked
package org.roses.acquisition.identity;

import org.jspecify.annotations.NullMarked;
