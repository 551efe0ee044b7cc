package org.roses.engine.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Settings;
import org.roses.engine.EngineContext;
import org.slf4j.helpers.NOPLogger;

class LiveEvaluatorTest {
    @AutoClose
    private final LiveEvaluator evaluator = new LiveEvaluator(
            new EngineContext(Settings.defaults(), Map.of(), new ManualClock(), NOPLogger.NOP_LOGGER));

    @Test
    void initializationDelaysLaterTasksButNotItsCaller() {
        CompletableFuture<Void> planned = new CompletableFuture<>();
        evaluator.initialize(_ -> planned.join());
        CompletableFuture<Boolean> batch = CompletableFuture.supplyAsync(planned::isDone, evaluator.getExecutor());
        planned.complete(null);
        assertThat(batch.join()).isTrue();
    }

    @Test
    void failedInitializationFailsEveryEvaluation() {
        evaluator.initialize(_ -> {
            throw new OutOfMemoryError();
        });
        assertThatThrownBy(() -> evaluator.run(_ -> {})).hasMessageContaining("could not be planned: out of memory");
        assertThatThrownBy(() -> evaluator.getExecutor().call(evaluator::get)).hasMessageContaining("Restart");
    }
}
