/**
 * What may appear in a log, independent of the SLF4J provider. Components receive an {@link org.slf4j.Logger} as a
 * constructor parameter, and report exceptions with {@link org.roses.core.log.Failures}. Every destination writes a
 * {@link org.roses.core.log.RedactedEvent}, so a call site does not need to redact or escape its arguments.
 */
@NullMarked
package org.roses.core.log;

import org.jspecify.annotations.NullMarked;
