package org.roses.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import jakarta.mail.Multipart;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jsoup.Jsoup;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.settings.Setting;
import org.roses.core.syntax.ScriptException;

class MailTest extends AbstractEngineTest {
    private static final String SCRIPT =
            "create feed f titled 'News' from world; subscribe to f output mail 'me@example.org' as s ";

    @TempDir
    static Path keyDirectory;

    private GreenMail server;

    /** GreenMail's built-in certificate contains no host name. */
    @BeforeAll
    static void createCertificate() throws Exception {
        for (String keytoolArguments : List.of(
                "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1", "-exportcert -rfc -file mail.pem")) {
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
            command.addAll(List.of((keytoolArguments + " -keystore mail.p12 -storepass changeit").split(" ")));
            assertThat(new ProcessBuilder(command)
                            .directory(keyDirectory.toFile())
                            .start()
                            .waitFor())
                    .isZero();
        }
        System.setProperty(
                "greenmail.tls.keystore.file", keyDirectory.resolve("mail.p12").toString());
    }

    @AfterEach
    void stopServer() {
        if (server != null) {
            server.stop();
        }
    }

    private void startMailServer(String protocol, String security) {
        server = new GreenMail(new ServerSetup(0, "127.0.0.1", protocol.replace("+starttls", ""))
                .dynamicPort()
                .startTlsEnabled(protocol.endsWith("+starttls")));
        server.start();
        server.setUser("roses@example.org", "roses", "pass word");
        settings = settings.with(Setting.MAIL_HOST, "127.0.0.1")
                .with(
                        Setting.MAIL_PORT,
                        Integer.toString((protocol.equals("smtps") ? server.getSmtps() : server.getSmtp()).getPort()))
                .with(Setting.MAIL_SECURITY, security)
                .with(Setting.MAIL_FROM, "Rosé <roses@example.org>")
                .with(Setting.MAIL_USER, "roses")
                .with(Setting.MAIL_PASSWORD, "pass word");
    }

    private MimeMessage awaitMail(int count) {
        return await().pollInterval(Duration.ofMillis(10))
                .until(server::getReceivedMessages, received -> received.length >= count)[count - 1];
    }

    @Test
    void sendsDigestOverTlsAsTextAndHtml() throws Exception {
        startMailServer("smtps", "tls");
        settings = settings.with(
                Setting.MAIL_CERTIFICATE, keyDirectory.resolve("mail.pem").toString());
        startEngine(SCRIPT + "every 3 hours", "Old");
        publishItems("Etna", "Old");
        publishItems("Hekla été", "Etna", "Old");
        clock.advance(Duration.ofHours(3));
        MimeMessage mail = awaitMail(1);
        assertThat(mail.getSubject()).isEqualTo("News: 2 new items");
        assertThat(mail.getSentDate().toInstant()).isEqualTo(clock.instant());
        assertThat(mail.getContentType()).startsWith("multipart/alternative");
        Multipart parts = (Multipart) mail.getContent();
        assertThat((String) parts.getBodyPart(0).getContent())
                .contains("Hekla été", "Etna")
                .doesNotContain("Old");
        assertThat(Jsoup.parse((String) parts.getBodyPart(1).getContent())
                        .select("h2")
                        .eachText())
                .containsExactly("Hekla été", "Etna");
    }

    @Test
    void sendsMailOverStartTls() throws IOException {
        startMailServer("smtp+starttls", "starttls");
        settings = settings.with(
                Setting.MAIL_CERTIFICATE, keyDirectory.resolve("mail.pem").toString());
        startEngine(SCRIPT);
        publishItems("Etna");
        await().until(() -> server.getReceivedMessages().length == 1);
    }

    @ParameterizedTest
    @CsvSource({
        "smtps, tls, pass word, certificate is not trusted",
                "smtp+starttls, starttls, pass word, certificate is not trusted",
        "smtp, starttls, pass word, STARTTLS is required", "smtp, none, wrong, rejected mail.user and mail.password"
    })
    void mailStaysQueuedAfterTlsOrAuthenticationFailure(
            String protocol, String security, String password, String expectedError) throws IOException {
        startMailServer(protocol, security);
        settings = settings.with(Setting.MAIL_PASSWORD, password);
        startEngine(SCRIPT);
        publishItems("Etna");
        // GreenMail throws on its own thread when a handshake is aborted.
        await().dontCatchUncaughtExceptions()
                .untilAsserted(() ->
                        assertThat(getSubscription("s").get("error").asString()).contains(expectedError));
        assertThat(getSubscription("s").get("waiting").asInt()).isEqualTo(1);
        assertThat(server.getReceivedMessages()).isEmpty();
    }

    @Test
    void titleCannotInjectHeadersThroughSubject() throws Exception {
        startMailServer("smtp", "none");
        startEngine(SCRIPT);
        List<String> fragments =
                List.of("&#13;&#10;Bcc: x@example.org", "=?UTF-8?Q?a?=", "é", "🔥", " ", "&#10;.&#10;", "\"", "a");
        Random random = new Random(7);
        for (int round = 1; round <= 15; round++) {
            publishItems(round + " "
                    + random.ints(5, 0, fragments.size())
                            .mapToObj(fragments::get)
                            .collect(joining()));
            MimeMessage mail = awaitMail(round);
            assertThat(mail.getSubject())
                    .isEqualTo("News: " + roses.read("f", 1).get(0).title());
            assertThat(mail.getAllRecipients()).hasSize(1);
        }
    }

    @Test
    void rejectsMailSubscriptionAndNamesMissingSettings() {
        assertThatThrownBy(() -> startEngine(SCRIPT))
                .isInstanceOfSatisfying(
                        ScriptException.class,
                        exception -> assertThat(
                                        exception.getDiagnostics().get(0).message())
                                .contains("mail.host and mail.from"));
    }
}
