/**
 * The running join and {@code distinct} operators, and their shared windows.
 *
 * <p>{@link org.roses.evaluation.operator.OperatorExecutor} is the only implementation of the operators. Live
 * evaluation passes it the operators of an {@link org.roses.evaluation.operator.OperatorRegistry}, and a preview passes
 * it unshared operators with preloaded windows.
 */
@NullMarked
package org.roses.evaluation.operator;

import org.jspecify.annotations.NullMarked;
