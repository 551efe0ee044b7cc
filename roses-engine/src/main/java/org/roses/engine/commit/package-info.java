/** Writes items and results to the store, keeps the word index current, and deletes what has expired. */
@NullMarked
package org.roses.engine.commit;

import org.jspecify.annotations.NullMarked;
