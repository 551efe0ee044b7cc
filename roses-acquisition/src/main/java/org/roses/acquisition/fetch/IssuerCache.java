package org.roses.acquisition.fetch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.roses.core.algebra.Location;

/**
 * The intermediate certificates that servers omitted, keyed by the caIssuers URL that they were downloaded from (RFC
 * 5280, section 4.2.2.1). They are not trusted: they only complete a chain, which is then validated. Thread-safe.
 */
final class IssuerCache {
    private static final String AUTHORITY_INFO_ACCESS_OID = "1.3.6.1.5.5.7.1.1";
    private static final int MAX_CHAIN_LENGTH = 10;

    // The DER encoding of the caIssuers OID, the tag and length of a URI, and the start of an HTTP URL.
    private static final Pattern CA_ISSUERS =
            Pattern.compile("(?s)\\x2B\\x06\\x01\\x05\\x05\\x07\\x30\\x02\\x86\\x81?(.)(?=http)");

    private final Cache<Location.Remote, List<X509Certificate>> certificatesByUrl = Caffeine.newBuilder()
            .maximumSize(200)
            .expireAfterWrite(Duration.ofHours(6))
            .build();

    void addCertificates(Location.Remote url, List<X509Certificate> certificates) {
        certificatesByUrl.put(url, certificates);
    }

    /** Returns {@code chain} followed by the cached certificates that it refers to, directly or indirectly. */
    List<X509Certificate> completeChain(List<X509Certificate> chain) {
        List<X509Certificate> completed = new ArrayList<>(chain);
        for (int index = 0; index < Math.min(completed.size(), MAX_CHAIN_LENGTH); index++) {
            findIssuerUrl(completed.get(index)).map(certificatesByUrl::getIfPresent).orElse(List.of()).stream()
                    .filter(certificate -> !completed.contains(certificate))
                    .forEachOrdered(completed::add);
        }
        return completed;
    }

    /** Returns the URL of an issuer that is neither in {@code chain} nor cached. */
    Optional<Location.Remote> findMissingIssuerUrl(List<X509Certificate> chain) {
        return chain.stream()
                .filter(certificate -> chain.stream()
                        .noneMatch(issuer ->
                                issuer.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())))
                .flatMap(certificate -> findIssuerUrl(certificate).stream())
                .filter(url -> certificatesByUrl.getIfPresent(url) == null)
                .findFirst();
    }

    private static Optional<Location.Remote> findIssuerUrl(X509Certificate certificate) {
        byte[] extension = certificate.getExtensionValue(AUTHORITY_INFO_ACCESS_OID);
        String encoded = extension == null ? "" : new String(extension, ISO_8859_1);
        Matcher matcher = CA_ISSUERS.matcher(encoded);
        return matcher.find()
                ? Location.Remote.parse(encoded.substring(
                        matcher.end(),
                        Math.min(
                                encoded.length(),
                                matcher.end() + matcher.group(1).charAt(0))))
                : Optional.empty();
    }
}
