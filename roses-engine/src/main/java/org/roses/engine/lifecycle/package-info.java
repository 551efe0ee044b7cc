/** Takes each feed from its declaration, through its backfill, to being served. See {@link org.roses.engine.lifecycle.FeedState}. */
@NullMarked
package org.roses.engine.lifecycle;

import org.jspecify.annotations.NullMarked;
