package org.roses.acquisition.fetch;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import reactor.netty.transport.ProxyProvider;

/** Selects the proxy for a URL: from the settings, otherwise from the environment variables that curl reads. */
final class ProxyResolver {
    private static final Pattern PROXY_URL = Pattern.compile("(?i)(?:(http|socks4a?|socks(?:5h?)?)://)?([^/?#]+)/?");

    private final String proxySetting;
    private final Map<String, String> environment;
    private final List<String> exclusions;

    /** A proxy server. {@code url} may include a user name and password. */
    record Proxy(ProxyProvider.Proxy type, Location.Remote url) {}

    ProxyResolver(Settings settings, Map<String, String> environment) {
        this.proxySetting = settings.get(Setting.PROXY);
        this.environment = environment;
        this.exclusions = List.of((settings.get(Setting.NO_PROXY) + ","
                        + getEnvironmentVariable("no_proxy").orElse(""))
                .toLowerCase(Locale.ROOT)
                .split("[,\\s]+"));
    }

    Optional<Proxy> findProxy(Location.Remote url) {
        if (proxySetting.equalsIgnoreCase("none")
                || exclusions.stream().anyMatch(exclusion -> matchesExclusion(exclusion, url))) {
            return Optional.empty();
        }
        return Optional.of(proxySetting)
                .filter(value -> !value.isEmpty())
                .or(() -> getEnvironmentVariable(url.isSecure() ? "https_proxy" : "http_proxy"))
                .or(() -> getEnvironmentVariable("all_proxy"))
                .map(ProxyResolver::parse);
    }

    private Optional<String> getEnvironmentVariable(String name) {
        return Stream.of(name, name.toUpperCase(Locale.ROOT))
                .map(variableName -> environment.getOrDefault(variableName, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    /** {@code exclusion} is {@code *}, a domain including its subdomains, a host and port, or a CIDR range. */
    private static boolean matchesExclusion(String exclusion, Location.Remote url) {
        String host = url.getHostName().replaceAll("[\\[\\]]", "");
        String domain = exclusion.replaceFirst("^\\*?\\.", "");
        return exclusion.equals("*")
                || Stream.of(host, url.getHostName(), url.getHostName() + ":" + url.getPort())
                        .anyMatch(name -> !domain.isEmpty() && (name.equals(domain) || name.endsWith("." + domain)))
                || AddressPolicy.isInRange(host, exclusion);
    }

    private static Proxy parse(String proxyUrl) {
        Matcher matcher = PROXY_URL.matcher(proxyUrl);
        String scheme =
                matcher.matches() ? requireNonNullElse(matcher.group(1), "http").toLowerCase(Locale.ROOT) : "";
        String port =
                scheme.equals("http") || scheme.isEmpty() || matcher.group(2).matches(".*:\\d+") ? "" : ":1080";
        return Optional.of(scheme)
                .filter(value -> !value.isEmpty())
                .flatMap(value -> Location.Remote.parse("http://" + matcher.group(2) + port))
                .map(url -> new Proxy(
                        scheme.equals("http")
                                ? ProxyProvider.Proxy.HTTP
                                : scheme.startsWith("socks4") ? ProxyProvider.Proxy.SOCKS4 : ProxyProvider.Proxy.SOCKS5,
                        url))
                .orElseThrow(
                        () -> new RosesException("the proxy is not a URL like http://host:3128 or socks5://host:1080"));
    }
}
