package org.roses.server.cli;

import java.io.PrintWriter;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarConsumer;
import me.tongfei.progressbar.ProgressBarStyle;
import org.roses.engine.batch.ProgressListener;

/** A single-line terminal progress bar that is cleared on close. */
final class TerminalProgressListener implements ProgressListener {
    private static final int WIDTH = 72;

    private final ProgressBar bar;

    TerminalProgressListener(PrintWriter terminal) {
        this.bar = new ProgressBarBuilder()
                .setTaskName("Reading sources")
                .setInitialMax(0)
                .setStyle(ProgressBarStyle.ASCII)
                .hideEta()
                .continuousUpdate()
                .setUpdateIntervalMillis(100)
                .setConsumer(new ProgressBarConsumer() {
                    @Override
                    public int getMaxRenderedLength() {
                        return WIDTH;
                    }

                    @Override
                    public void accept(String line) {
                        terminal.append('\r').append(line).flush();
                    }

                    @Override
                    public void close() {
                        accept(" ".repeat(WIDTH) + "\r");
                    }
                })
                .build();
    }

    @Override
    public void addExpectedSources(int sourceCount) {
        bar.maxHint(bar.getMax() + sourceCount);
    }

    @Override
    public void markSourceDone() {
        bar.step();
    }

    @Override
    public void close() {
        bar.close();
    }
}
