/**
 * The runtime of a single process. Its log is a queue in memory.
 *
 * <p>The pipeline thread owns the live evaluator and allocates every timestamp. It evaluates all waiting polls as one batch
 * and then commits them. Catalog changes commit on the same thread, between two batches.
 */
@NullMarked
package org.roses.engine.local;

import org.jspecify.annotations.NullMarked;
