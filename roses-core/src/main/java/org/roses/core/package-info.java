/**
 * Types shared by all modules. This module depends on no other module and on no I/O framework.
 *
 * <p>The data model is layered, and each package may use only those before it: {@code text}, {@code condition},
 * {@code item}, {@code algebra}, {@code search}, {@code source}, {@code catalog}.
 */
@NullMarked
package org.roses.core;

import org.jspecify.annotations.NullMarked;
