package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;
import org.roses.core.fixtures.ExternalProcesses;

/** Drives headless Chromium, locating controls by their visible text or label. The browser can reach only 127.0.0.1. */
final class Browser implements AutoCloseable {
    final ChromeDriver driver;

    Browser() {
        ExternalProcesses.requireCommand("sh", "-c", "command -v chromium && command -v chromedriver");
        Logger.getLogger("org.openqa.selenium").setLevel(Level.SEVERE);
        LoggingPreferences loggingPreferences = new LoggingPreferences();
        loggingPreferences.enable(LogType.BROWSER, Level.WARNING);
        ChromeOptions options = new ChromeOptions()
                .setBinary(findExecutable("chromium"))
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-dev-shm-usage",
                        "--window-size=1400,1400",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        options.setCapability("goog:loggingPrefs", loggingPreferences);
        options.setCapability("unhandledPromptBehavior", "ignore");
        this.driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(findExecutable("chromedriver"))
                        .build(),
                options);
    }

    /** Returns the last button, link or input whose text or label is {@code name}. */
    WebElement findControl(String name) {
        return awaitWithTimeout().until(() -> (WebElement) driver.executeScript("""
        return [...(document.querySelector("dialog") ?? document).querySelectorAll("button, a, input, select, summary, textarea")].findLast((element) =>
          (element.checkVisibility() || element.type === "file") && !element.matches(":disabled")
          && [element.ariaLabel, element.innerText, element.firstElementChild?.innerText, element.labels?.[0]?.innerText].some((text) => text?.trim() === arguments[0]));
        """, name), Objects::nonNull);
    }

    void click(String... names) {
        for (String name : names) {
            awaitWithTimeout().until(() -> {
                findControl(name).click();
                return true;
            });
        }
    }

    void typeInto(String label, CharSequence... keys) {
        findControl(label).sendKeys(keys);
    }

    void selectOption(String label, String option) {
        findControl(label)
                .findElement(By.xpath("option[. = \"" + option + "\"]"))
                .click();
    }

    List<String> getTexts(String selector) {
        return ((List<?>) driver.executeScript(
                        "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText.trim())",
                        selector))
                .stream().map(String::valueOf).toList();
    }

    void awaitTexts(String selector, String... expectedTexts) {
        awaitWithTimeout().untilAsserted(() -> assertThat(getTexts(selector)).containsExactly(expectedTexts));
    }

    void awaitTextContaining(String selector, String... expectedSubstrings) {
        awaitWithTimeout()
                .untilAsserted(
                        () -> assertThat(String.join("\n", getTexts(selector)).replaceAll("[\\s\\h]+", " "))
                                .contains(expectedSubstrings));
    }

    /** Replaces the entire statement in the editor with {@code keys}. */
    void replaceStatement(CharSequence... keys) {
        awaitWithTimeout().until(() -> {
            driver.findElement(By.cssSelector(".CodeMirror")).click();
            return true;
        });
        driver.switchTo().activeElement().sendKeys(Keys.chord(Keys.CONTROL, "a"));
        driver.switchTo().activeElement().sendKeys(keys);
    }

    /** Returns the logged script exceptions and content security policy violations. */
    List<String> getConsoleErrors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource") || !message.contains("127.0.0.1"))
                .toList();
    }

    private static ConditionFactory awaitWithTimeout() {
        return await().pollInSameThread()
                .pollInterval(Duration.ofMillis(30))
                .atMost(Duration.ofSeconds(20))
                .ignoreExceptions();
    }

    private static File findExecutable(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
