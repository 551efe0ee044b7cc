/**
 * The orchestration that {@code serve}, {@code run} and {@code cluster} share. docs/architecture.md has the design.
 *
 * <p>Stages produce records, and one applier commits them. A runtime decides only how the records get from the stages to
 * the applier: {@code local} passes them on in memory, and roses-cluster through Kafka. Start reading at {@link
 * org.roses.engine.api.Engine}. This package holds what all the others use.
 */
@NullMarked
package org.roses.engine;

import org.jspecify.annotations.NullMarked;
