/** Benchmarks previews over many stored items, through a running server. */
@NullMarked
package org.roses.bench.preview;

import org.jspecify.annotations.NullMarked;
