/** Benchmarks joins and {@code distinct} over a large window against nested loops. */
@NullMarked
package org.roses.bench.joins;

import org.jspecify.annotations.NullMarked;
