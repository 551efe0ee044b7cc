/** A reconstruction of the ROSES thesis's experiments on filter sharing. */
@NullMarked
package org.roses.bench.factorization;

import org.jspecify.annotations.NullMarked;
