/**
 * The log of the command line: Logback, configured in code from {@code log.level} and {@code log.format}. ROSES, the
 * libraries that use SLF4J and those that use {@code java.util.logging} share one appender, which redacts every event.
 *
 * <p>Logback is an optional dependency. Only {@code org.roses.server.cli} may use this package, because a program that
 * embeds ROSES has its own provider.
 */
@NullMarked
package org.roses.server.logging;

import org.jspecify.annotations.NullMarked;
