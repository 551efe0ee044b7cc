/** Benchmarks parsing a document's bytes into items, against Rome with its defaults. */
@NullMarked
package org.roses.bench.reading;

import org.jspecify.annotations.NullMarked;
