package org.roses.dissemination.deliver;

import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;
import org.eclipse.angus.mail.util.MailConnectException;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.text.VisibleText;
import org.roses.dissemination.dispatch.DeliveryRejectedException;

/** The client for the SMTP server that the settings specify. Thread-safe. */
final class SmtpClient {
    // RFC 3463: 5.1.x is a bad address, 5.2.1 a disabled mailbox, 5.2.2 a full mailbox, and 5.4.x a routing error.
    private static final Pattern MAILBOX_ERROR =
            Pattern.compile("(?i)^\\d{3}[ -]5\\.([14]\\.\\d+|2\\.[12])\\b|mailbox (is )?full|quota");

    // Jakarta Mail blocks. An idle thread ends by itself.
    private final Executor executor = Executors.newCachedThreadPool(Threads.createThreadFactory("mail"));
    private final Settings settings;

    /** Sets the recipient and content of a message. */
    interface MessageComposer {
        void composeMessage(MimeMessage message) throws MessagingException;
    }

    SmtpClient(Settings settings) {
        this.settings = settings;
    }

    /** Returns an error message if a setting that is required to send mail is missing. */
    static Optional<String> validateSettings(Settings settings) {
        return Optional.of(
                        "mail delivery requires the settings mail.host and mail.from, and usually also mail.user and mail.password")
                .filter(message -> settings.get(Setting.MAIL_HOST).isEmpty()
                        || settings.get(Setting.MAIL_FROM).isEmpty());
    }

    /**
     * Sends a message, and completes once the server has accepted it. The message id is derived from
     * {@code idempotencyKey}.
     */
    CompletableFuture<Void> sendMessage(String idempotencyKey, MessageComposer composer) {
        return CompletableFuture.runAsync(() -> transmitMessage(idempotencyKey, composer), executor);
    }

    private void transmitMessage(String idempotencyKey, MessageComposer composer) {
        validateSettings(settings).ifPresent(cause -> {
            throw new RosesException(cause);
        });
        try {
            InternetAddress configuredSender = new InternetAddress(settings.get(Setting.MAIL_FROM));
            InternetAddress sender =
                    new InternetAddress(configuredSender.getAddress(), configuredSender.getPersonal(), "UTF-8");
            String domain = sender.getAddress().substring(sender.getAddress().lastIndexOf('@') + 1);
            MimeMessage message = new MimeMessage(Session.getInstance(createSessionProperties(domain))) {
                @Override
                protected void updateMessageID() throws MessagingException {
                    setHeader("Message-ID", "<" + idempotencyKey + "@" + domain + ">");
                }
            };
            message.setFrom(sender);
            composer.composeMessage(message);
            if (settings.get(Setting.MAIL_USER).isEmpty()) {
                Transport.send(message);
            } else {
                Transport.send(message, settings.get(Setting.MAIL_USER), settings.get(Setting.MAIL_PASSWORD));
            }
        } catch (MessagingException | IOException failure) {
            throw new DeliveryRejectedException(describeFailure(failure), classifyFailure(failure));
        }
    }

    private Properties createSessionProperties(String domain) {
        String security = settings.get(Setting.MAIL_SECURITY).toLowerCase(Locale.ROOT);
        int port = settings.get(Setting.MAIL_PORT);
        Properties properties = new Properties();
        BiConsumer<String, Object> setProperty =
                (name, value) -> properties.setProperty("mail.smtp." + name, value.toString());
        setProperty.accept("host", settings.get(Setting.MAIL_HOST));
        setProperty.accept(
                "port", port != 0 ? port : security.equals("tls") ? 465 : security.equals("none") ? 25 : 587);
        setProperty.accept("localhost", domain);
        setProperty.accept("auth", !settings.get(Setting.MAIL_USER).isEmpty());
        setProperty.accept("ssl.enable", security.equals("tls"));
        setProperty.accept("starttls.enable", security.equals("starttls"));
        setProperty.accept("starttls.required", security.equals("starttls"));
        setProperty.accept("ssl.checkserveridentity", true);
        setProperty.accept("socketFactory.fallback", false);
        // Once the server has accepted the message, a failed QUIT would only cause a duplicate delivery.
        setProperty.accept("quitwait", false);
        List.of("connectiontimeout", "timeout", "writetimeout")
                .forEach(name -> setProperty.accept(
                        name,
                        Math.min(
                                Integer.MAX_VALUE,
                                settings.get(Setting.FETCH_TIMEOUT).toMillis())));
        if (!settings.get(Setting.MAIL_CERTIFICATE).isEmpty()) {
            properties.put(
                    "mail.smtp.ssl.socketFactory",
                    createSocketFactory(Path.of(settings.get(Setting.MAIL_CERTIFICATE))));
        }
        return properties;
    }

    private static SSLSocketFactory createSocketFactory(Path certificateFile) {
        try (InputStream pem = Files.newInputStream(certificateFile)) {
            KeyStore trustStore = KeyStore.getInstance(KeyStore.getDefaultType());
            trustStore.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                trustStore.setCertificateEntry(Integer.toString(trustStore.size()), certificate);
            }
            TrustManagerFactory trustManagerFactory =
                    TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trustManagerFactory.init(trustStore);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trustManagerFactory.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (IOException | GeneralSecurityException failure) {
            throw new RosesException(
                    "mail.certificate cannot be read: "
                            + (failure instanceof IOException ioException
                                    ? RosesException.getReason(ioException)
                                    : "the file is not in PEM format"),
                    failure);
        }
    }

    /** A permanent error concerns the content if it follows the message's data or is a 552, and names no other cause. */
    private static DeliveryRejectedException.Kind classifyFailure(Exception failure) {
        return failure instanceof SMTPSendFailedException rejection
                        && rejection.getReturnCode() / 100 == 5
                        && (".".equals(rejection.getCommand()) || rejection.getReturnCode() == 552)
                        && !MAILBOX_ERROR
                                .matcher(String.valueOf(rejection.getMessage()))
                                .find()
                ? DeliveryRejectedException.Kind.CONTENT
                : DeliveryRejectedException.Kind.TARGET;
    }

    private static String describeFailure(Exception failure) {
        List<Throwable> causes = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .toList();
        if (failure instanceof AuthenticationFailedException) {
            return "the mail server rejected mail.user and mail.password";
        }
        if (causes.stream().anyMatch(CertificateException.class::isInstance)) {
            return "the mail server's TLS certificate is not trusted, has expired, or is for another host (mail.certificate)";
        }
        if (failure instanceof MailConnectException) {
            return "the mail server cannot be reached (mail.host, mail.port)";
        }
        return "the mail server did not accept the message: "
                + VisibleText.truncate(
                        VisibleText.collapseWhitespace(
                                String.valueOf(causes.getLast().getMessage())),
                        200);
    }
}
