/** A simulation of polling that runs the ROSES poll schedule on a simulated clock. */
@NullMarked
package org.roses.bench.refresh;

import org.jspecify.annotations.NullMarked;
