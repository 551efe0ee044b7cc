/** Benchmarks feed read throughput against nginx, and the latency of event streams. */
@NullMarked
package org.roses.bench.serving;

import org.jspecify.annotations.NullMarked;
