package org.roses.acquisition.fetch;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.proxy.ProxyConnectException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.roses.core.RosesException;
import org.roses.core.settings.Setting;
import org.roses.core.text.Durations;
import reactor.netty.http.client.PrematureCloseException;

/**
 * Formats the error message of a failed request. Messages from libraries and text from servers are never included,
 * because they may contain a secret.
 */
final class NetworkErrorFormatter {
    private NetworkErrorFormatter() {}

    static String formatStatus(int status) {
        return (status == 407 ? "the proxy returned " : "the server returned ") + HttpResponseStatus.valueOf(status);
    }

    static String formatFailure(Throwable failure, Duration timeout) {
        List<Throwable> causes = listCauses(failure);
        for (Throwable cause : causes) {
            if (cause instanceof RosesException) {
                return RosesException.formatMessage(cause);
            }
        }
        if (containsInstanceOf(causes, TimeoutException.class)) {
            return "the request timed out after " + Durations.format(timeout) + " (" + Setting.FETCH_TIMEOUT.key()
                    + ")";
        }
        if (containsInstanceOf(causes, ProxyConnectException.class)) {
            // Netty exposes the status of a CONNECT response only in the exception's message.
            return causes.stream()
                            .anyMatch(
                                    cause -> String.valueOf(cause.getMessage()).contains("status: 407"))
                    ? formatStatus(407)
                    : "the proxy rejected the connection or could not connect to the host";
        }
        if (containsInstanceOf(causes, UnknownHostException.class)) {
            return "the host name could not be resolved";
        }
        if (containsInstanceOf(causes, ConnectException.class)
                || containsInstanceOf(causes, NoRouteToHostException.class)) {
            return "the connection was refused, or the host cannot be reached";
        }
        if (containsInstanceOf(causes, CertificateException.class)) {
            return "the server's TLS certificate is not trusted, has expired, or is for another host";
        }
        if (containsInstanceOf(causes, SSLException.class)) {
            return "the TLS handshake failed";
        }
        if (containsInstanceOf(causes, PrematureCloseException.class)
                || containsInstanceOf(causes, IOException.class)) {
            return "the connection was closed before the response was complete";
        }
        return "the server's response is not valid HTTP";
    }

    /** Returns {@code failure} followed by its causes. */
    static List<Throwable> listCauses(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .toList();
    }

    private static boolean containsInstanceOf(List<Throwable> causes, Class<? extends Throwable> exceptionType) {
        return causes.stream().anyMatch(exceptionType::isInstance);
    }
}
