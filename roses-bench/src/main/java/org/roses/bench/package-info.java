/** Benchmarks. Each runs ROSES and a peer on the same workload, and fails if their results differ. */
@NullMarked
package org.roses.bench;

import org.jspecify.annotations.NullMarked;
