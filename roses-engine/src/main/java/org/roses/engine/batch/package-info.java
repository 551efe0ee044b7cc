/** Runs scripts once, without persistent state. */
@NullMarked
package org.roses.engine.batch;

import org.jspecify.annotations.NullMarked;
