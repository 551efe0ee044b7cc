/** Benchmarks statements and webhook deliveries beside many subscriptions, through a running server. */
@NullMarked
package org.roses.bench.subscriptions;

import org.jspecify.annotations.NullMarked;
