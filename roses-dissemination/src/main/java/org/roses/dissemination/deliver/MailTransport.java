package org.roses.dissemination.deliver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import jakarta.activation.DataHandler;
import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeBodyPart;
import jakarta.mail.internet.MimeMultipart;
import jakarta.mail.util.ByteArrayDataSource;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.roses.core.catalog.Subscription;
import org.roses.core.text.VisibleText;
import org.roses.dissemination.dispatch.ConcurrencyLimits;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;
import org.roses.dissemination.render.TextWriter;
import org.roses.dissemination.render.TimestampFormats;

/**
 * Mails a delivery as a digest with a text part and an HTML part. A stylesheet's output replaces one of the parts, or
 * is attached.
 */
record MailTransport(Subscription subscription, String address, SmtpClient smtpClient, Clock clock)
        implements DeliveryTransport {
    private static final int MAX_SUBJECT_LENGTH = 150;
    // SMTP servers limit the number of concurrent connections per sender.
    private static final ConcurrencyLimits CONCURRENCY_LIMITS =
            new ConcurrencyLimits("mail", 3, Duration.ofSeconds(2), 2_048, 32);

    @Override
    public String getHost() {
        return "";
    }

    @Override
    public ConcurrencyLimits getConcurrencyLimits() {
        return CONCURRENCY_LIMITS;
    }

    @Override
    public int getDefaultBatchSize() {
        return 500;
    }

    @Override
    public CompletableFuture<Void> deliverPage(FeedPage page, PayloadRenderer renderer, String idempotencyKey) {
        DeliveryPayload payload = renderer.renderPage(page, OutputFormat.HTML);
        return smtpClient.sendMessage(idempotencyKey, message -> {
            message.setRecipient(Message.RecipientType.TO, new InternetAddress(address));
            message.setHeader("Subject", encodeSubject(createSubject(page)));
            message.setHeader(
                    "Date", TimestampFormats.formatRfc822(clock.instant()).replace("GMT", "+0000"));
            // RFC 3834: suppresses out-of-office replies.
            message.setHeader("Auto-Submitted", "auto-generated");
            message.setContent(createContent(page, payload));
        });
    }

    private static String createSubject(FeedPage page) {
        int itemCount = page.items().size();
        String singleItemTitle = itemCount == 1 ? page.items().get(0).item().title() : "";
        return VisibleText.truncate(
                VisibleText.collapseWhitespace(page.title() + ": "
                        + (singleItemTitle.isEmpty()
                                ? itemCount + (itemCount == 1 ? " new item" : " new items")
                                : singleItemTitle)),
                MAX_SUBJECT_LENGTH);
    }

    /**
     * Encodes {@code subject} as in RFC 2047 where necessary. Jakarta Mail would leave text that resembles an encoded
     * word unchanged, and mail clients would decode it.
     */
    private static String encodeSubject(String subject) {
        if (subject.matches("[ -~]*") && !subject.contains("=?")) {
            return subject;
        }
        return Pattern.compile("(?s).{1,9}")
                .matcher(subject)
                .results()
                .map(chunk -> "=?UTF-8?B?"
                        + Base64.getEncoder().encodeToString(chunk.group().getBytes(UTF_8)) + "?=")
                .collect(joining("\r\n "));
    }

    private MimeMultipart createContent(FeedPage page, DeliveryPayload payload) throws MessagingException {
        DeliveryPayload textPayload =
                new DeliveryPayload(TextWriter.renderDigest(page), OutputFormat.TEXT.getContentType());
        if (payload.contentType().equals(OutputFormat.HTML.getContentType())) {
            return new MimeMultipart("alternative", createBodyPart(textPayload), createBodyPart(payload));
        }
        if (payload.contentType().equals(textPayload.contentType())) {
            return new MimeMultipart("mixed", createBodyPart(payload));
        }
        MimeBodyPart attachment = createBodyPart(payload);
        attachment.setFileName("items."
                + (subscription.stylesheet().isPresent()
                        ? "xml"
                        : subscription.format().orElseThrow()));
        return new MimeMultipart("mixed", createBodyPart(textPayload), attachment);
    }

    private static MimeBodyPart createBodyPart(DeliveryPayload payload) throws MessagingException {
        MimeBodyPart part = new MimeBodyPart();
        part.setDataHandler(new DataHandler(new ByteArrayDataSource(payload.bytes(), payload.contentType())));
        return part;
    }
}
