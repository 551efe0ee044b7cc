package org.roses.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.roses.core.web.HttpException;

class UploadBudgetTest {
    private static final int MEGABYTE = 1 << 20;

    private final UploadBudget budget = new UploadBudget(4 * MEGABYTE);

    private record Upload(NettyRequest request, CompletableFuture<byte[]> body) {
        Upload sendBytes(byte[] bytes) {
            request.addContent(new DefaultHttpContent(Unpooled.wrappedBuffer(bytes)));
            return this;
        }

        byte[] finishBody() {
            request.addContent(LastHttpContent.EMPTY_LAST_CONTENT);
            return body.join();
        }
    }

    private Upload startUpload(int contentLength) {
        HttpRequest head = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/");
        HttpUtil.setContentLength(head, contentLength);
        NettyRequest request = new NettyRequest(head, budget, () -> {});
        return new Upload(request, request.readBody(32 * MEGABYTE));
    }

    @Test
    void unfinishedUploadRefusesLargeBodiesUntilItIsReleased() {
        Upload unfinished = startUpload(3 * MEGABYTE).sendBytes(new byte[3 * MEGABYTE - 1]);

        assertThatThrownBy(() -> startUpload(2 * MEGABYTE)).isInstanceOfSatisfying(HttpException.class, rejection -> {
            assertThat(rejection.getResponse().status()).isEqualTo(503);
            assertThat(rejection.getResponse().headers()).containsKey("Retry-After");
        });
        assertThat(startUpload(100_000).sendBytes(new byte[100_000]).finishBody())
                .hasSize(100_000);

        unfinished.request.releaseBody();

        assertThat(startUpload(2 * MEGABYTE).sendBytes(new byte[2 * MEGABYTE]).finishBody())
                .hasSize(2 * MEGABYTE);
    }

    @Test
    void onlyReceivedBytesCount() {
        Upload first = startUpload(2 * MEGABYTE);
        Upload second = startUpload(2 * MEGABYTE);

        first.sendBytes(new byte[2 * MEGABYTE]);
        second.sendBytes(new byte[2 * MEGABYTE]);

        assertThat(first.finishBody()).hasSize(2 * MEGABYTE);
        assertThat(second.body).isCompletedExceptionally();
    }

    @Test
    void bodyThatIsAloneMayExceedTheBudgetAndSmallBodiesStillPass() {
        byte[] bytes = new byte[5 * MEGABYTE + 7];
        new Random(1).nextBytes(bytes);

        assertThat(startUpload(bytes.length).sendBytes(bytes).finishBody()).isEqualTo(bytes);
        assertThat(startUpload(100).sendBytes(new byte[100]).finishBody()).hasSize(100);
    }
}
