package org.roses.server.logging;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LogbackServiceProvider;

/**
 * Logback without its automatic configuration, which costs startup time and would add an unredacted appender. Public
 * because SLF4J instantiates it by reflection.
 */
public final class UnconfiguredProvider extends LogbackServiceProvider {
    @Override
    public void initialize() {
        LoggerContext context = (LoggerContext) getLoggerFactory();
        context.setMDCAdapter(getMDCAdapter());
        context.start();
    }
}
