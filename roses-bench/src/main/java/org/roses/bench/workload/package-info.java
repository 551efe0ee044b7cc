/** Corpora, and queries generated from them, modelled on the query generator of the ROSES thesis. */
@NullMarked
package org.roses.bench.workload;

import org.jspecify.annotations.NullMarked;
