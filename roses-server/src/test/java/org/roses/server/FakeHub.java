package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.web.FormDecoder;

/** A WebSub hub that records subscription requests, and a feed with the item "A" that names it. */
public final class FakeHub {
    public static final String BASE_URL = "https://roses.example";
    public static final String TOPIC = "https://news.example/feed?a=b&c";

    public final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
    public final String feedUrl;

    /** A subscription request. Its methods call the request's callback on the server of {@code client}. */
    public record Request(Map<String, String> form) {
        public String getCallbackPath() {
            return form.get("hub.callback").substring(BASE_URL.length());
        }

        public HttpResponse<String> sendVerification(TestClient client, String mode, String topic) {
            return client.sendGet(getCallbackPath() + "?hub.mode=" + mode
                    + "&hub.challenge=%3Cc%3E&hub.lease_seconds=864000&hub.topic=" + URLEncoder.encode(topic, UTF_8));
        }

        /** Returns the status of the response. */
        public int pushDocument(TestClient client, String document) throws GeneralSecurityException {
            return pushDocument(client, form.get("hub.secret"), document);
        }

        public int pushDocument(TestClient client, String secret, String document) throws GeneralSecurityException {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
            String signature = "sha256=" + HexFormat.of().formatHex(mac.doFinal(document.getBytes(UTF_8)));
            return client.sendRequest("POST", getCallbackPath(), document, "X-Hub-Signature", signature)
                    .statusCode();
        }
    }

    /** Serves the hub at {@code /hub} and the feed at {@code /news}. */
    public FakeHub(LoopbackHttpServer site) {
        site.registerHandler("/hub", exchange -> {
            requests.add(new Request(
                    FormDecoder.parseForm(new String(exchange.getRequestBody().readAllBytes(), UTF_8))));
            LoopbackHttpServer.sendResponse(exchange, 202, new byte[0]);
        });
        this.feedUrl = site.registerHandler(
                "/news",
                exchange -> LoopbackHttpServer.sendResponse(
                        exchange,
                        200,
                        LoopbackHttpServer.createRss("A").getBytes(UTF_8),
                        "Link",
                        "</hub>; rel=\"hub\", <" + TOPIC + ">; rel=self"));
    }

    public Request awaitRequest() throws InterruptedException {
        return requireNonNull(requests.poll(1, TimeUnit.MINUTES), "no subscription request within 1 minute");
    }
}
