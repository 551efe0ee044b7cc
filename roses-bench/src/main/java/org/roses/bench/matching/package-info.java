/** Benchmarks matching items against standing queries: ROSES against Lucene Monitor. */
@NullMarked
package org.roses.bench.matching;

import org.jspecify.annotations.NullMarked;
