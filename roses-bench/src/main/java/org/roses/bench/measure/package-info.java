/** Time and memory measurement, and reporting. */
@NullMarked
package org.roses.bench.measure;

import org.jspecify.annotations.NullMarked;
