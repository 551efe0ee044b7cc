/** Benchmarks the cost of requests to a search source, as counted by its server, and the speed of the planners. */
@NullMarked
package org.roses.bench.pulls;

import org.jspecify.annotations.NullMarked;
