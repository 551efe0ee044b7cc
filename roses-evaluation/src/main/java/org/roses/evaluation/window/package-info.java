/**
 * Windows, and the search for the window items that satisfy a condition.
 *
 * <p>A {@link org.roses.evaluation.window.Window} is a cache of a stream's recent items. It loads missing items from
 * the store: all of them after a restart, and an older range for a late main item. Windows are therefore never
 * persisted and can be discarded at any time.
 *
 * <p>A window retains only the fields that its joins use. A field is indexed on its first lookup. An index may return
 * false positives but no false negatives, and the condition is then tested on the candidates, newest first.
 *
 * <p>Past a budget, the oldest large items are unloaded. They stay in the indexes, and are read again for each test.
 */
@NullMarked
package org.roses.evaluation.window;

import org.jspecify.annotations.NullMarked;
