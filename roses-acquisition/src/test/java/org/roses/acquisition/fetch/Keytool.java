package org.roses.acquisition.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;

/** Creates certificates with the JDK's keytool. */
public final class Keytool {
    public static final String PASSWORD = "password";

    private Keytool() {}

    /** Adds a key pair to the key store in {@code directory}, and returns that key store. */
    public static KeyStore generateKeyPair(Path directory, String alias, String options) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of(("-genkeypair -keyalg EC -startdate -1d -keystore keys.p12 -storepass " + PASSWORD
                        + " -alias " + alias + " -dname CN=" + alias + " " + options)
                .split(" ", -1)));
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return KeyStore.getInstance(directory.resolve("keys.p12").toFile(), PASSWORD.toCharArray());
    }
}
