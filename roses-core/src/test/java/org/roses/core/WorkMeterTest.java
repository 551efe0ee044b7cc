package org.roses.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.roses.core.regex.Regex;

class WorkMeterTest {
    @Test
    void abortsOnePatternOnOneLargeText() {
        Regex regex = Regex.compile("(\\w+\\W+){200}\\d{9}");
        String text = "word 1 ".repeat(1_000);
        WorkMeter meter = new WorkMeter() {
            private long total;

            @Override
            protected void addWork(long units) {
                total += units;
                if (total > 100_000) {
                    throw new AbortedException("over the limit");
                }
            }
        };

        assertThatThrownBy(() -> meter.measure(() -> regex.occursIn(text)))
                .isInstanceOf(WorkMeter.AbortedException.class);
        assertThat(regex.occursIn("a ".repeat(200) + "123456789")).isTrue();
    }
}
