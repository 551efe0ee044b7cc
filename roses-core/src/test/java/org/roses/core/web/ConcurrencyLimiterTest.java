package org.roses.core.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConcurrencyLimiterTest {
    private final ConcurrencyLimiter limiter = new ConcurrencyLimiter(1);
    private final CompletableFuture<String> pendingResult = new CompletableFuture<>();

    /** Each call creates an executor that returns when its task has blocked or ended. */
    private Executor createExecutor() {
        return limiter.limitExecutor(task -> {
            Thread thread = Thread.startVirtualThread(task);
            while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
                Thread.onSpinWait();
            }
        });
    }

    @Test
    void runningTaskBlocksTasksOfOtherExecutors() {
        var first = CompletableFuture.supplyAsync(pendingResult::join, createExecutor());
        var second = CompletableFuture.supplyAsync(() -> "second", createExecutor());
        assertThat(second).isNotDone();
        pendingResult.complete("first");
        assertThat(List.of(first.join(), second.join())).containsExactly("first", "second");
    }

    @Test
    void awaitingTaskBlocksNeitherOtherTasksNorShutdown() {
        var first = CompletableFuture.supplyAsync(() -> limiter.awaitResult(pendingResult), createExecutor());
        assertThat(CompletableFuture.supplyAsync(() -> "second", createExecutor())
                        .join())
                .isEqualTo("second");
        limiter.awaitIdle(Duration.ofDays(1));
        pendingResult.complete("first");
        assertThat(first.join()).isEqualTo("first");
    }

    @Test
    void failedTaskLeavesLimitUnchanged() {
        pendingResult.completeExceptionally(new IllegalStateException());
        var failed = CompletableFuture.supplyAsync(() -> limiter.awaitResult(pendingResult), createExecutor());
        assertThat(failed).isCompletedExceptionally();
        CompletableFuture<String> blocker = new CompletableFuture<>();
        createExecutor().execute(blocker::join);
        var queued = CompletableFuture.supplyAsync(() -> "queued", createExecutor());
        assertThat(queued).isNotDone();
        blocker.complete("");
        assertThat(queued.join()).isEqualTo("queued");
    }
}
