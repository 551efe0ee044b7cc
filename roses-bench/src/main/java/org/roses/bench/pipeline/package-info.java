/**
 * Benchmarks the path from HTTP documents to stored results against a baseline built from Rome, Lucene Monitor and
 * SQLite.
 */
@NullMarked
package org.roses.bench.pipeline;

import org.jspecify.annotations.NullMarked;
