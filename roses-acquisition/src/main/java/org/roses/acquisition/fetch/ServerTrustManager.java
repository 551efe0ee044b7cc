package org.roses.acquisition.fetch;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;

/**
 * Verifies servers against the JDK's root certificates and those in {@code fetch.certificate}. Unlike the JDK's trust
 * manager, it completes a chain from the {@link IssuerCache} and accepts an underscore in a host name.
 */
final class ServerTrustManager extends X509ExtendedTrustManager {
    private static final Integer DNS_NAME_TYPE = 2;

    private final X509ExtendedTrustManager delegate;
    private final IssuerCache issuerCache;

    /** The chain was rejected, but the certificate at {@code issuerUrl} may complete it. */
    static final class MissingIssuerException extends CertificateException {
        private static final long serialVersionUID = 1;

        final transient Location.Remote issuerUrl;

        MissingIssuerException(Location.Remote issuerUrl, CertificateException cause) {
            super("the certificate chain is incomplete", cause);
            this.issuerUrl = issuerUrl;
        }
    }

    ServerTrustManager(List<X509Certificate> additionalRoots, IssuerCache issuerCache)
            throws GeneralSecurityException, IOException {
        X509ExtendedTrustManager defaultManager = createDelegate(null);
        List<X509Certificate> roots = new ArrayList<>(additionalRoots);
        roots.addAll(List.of(defaultManager.getAcceptedIssuers()));
        KeyStore keyStore = KeyStore.getInstance(KeyStore.getDefaultType());
        keyStore.load(null, null);
        for (int index = 0; index < roots.size(); index++) {
            keyStore.setCertificateEntry("root" + index, roots.get(index));
        }
        this.delegate = createDelegate(keyStore);
        this.issuerCache = issuerCache;
    }

    /** Reads the file that {@code fetch.certificate} names, if any. */
    static List<X509Certificate> readAdditionalRoots(Settings settings) {
        String path = settings.get(Setting.CERTIFICATE);
        if (path.isEmpty()) {
            return List.of();
        }
        String errorPrefix = Setting.CERTIFICATE.key() + ": " + path + ": ";
        try (InputStream input = Files.newInputStream(Path.of(path))) {
            return parseCertificates(input);
        } catch (IOException failure) {
            throw new RosesException(errorPrefix + RosesException.getReason(failure), failure);
        } catch (CertificateException failure) {
            throw new RosesException(errorPrefix + "the file does not consist of PEM certificates", failure);
        }
    }

    /** Parses one or more certificates in PEM, DER or PKCS #7 format. */
    static List<X509Certificate> parseCertificates(InputStream input) throws CertificateException {
        List<X509Certificate> certificates =
                CertificateFactory.getInstance("X.509").generateCertificates(input).stream()
                        .map(X509Certificate.class::cast)
                        .toList();
        if (certificates.isEmpty()) {
            throw new CertificateException("the input contains no certificate");
        }
        return certificates;
    }

    private static X509ExtendedTrustManager createDelegate(@Nullable KeyStore roots) throws GeneralSecurityException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(roots);
        return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        try {
            verifyChain(chain, authType, engine);
        } catch (CertificateException _) {
            List<X509Certificate> completedChain = issuerCache.completeChain(List.of(chain));
            try {
                verifyChain(completedChain.toArray(X509Certificate[]::new), authType, engine);
            } catch (CertificateException failure) {
                Optional<Location.Remote> issuerUrl = issuerCache.findMissingIssuerUrl(completedChain);
                throw issuerUrl.isPresent() && failure.getCause() instanceof CertPathBuilderException
                        ? new MissingIssuerException(issuerUrl.get(), failure)
                        : failure;
            }
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        delegate.checkServerTrusted(chain, authType, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        delegate.checkServerTrusted(chain, authType);
    }

    private void verifyChain(X509Certificate[] chain, String authType, SSLEngine engine) throws CertificateException {
        String hostName = engine.getPeerHost();
        if (!hostName.contains("_")) {
            delegate.checkServerTrusted(chain, authType, engine);
            return;
        }
        delegate.checkServerTrusted(chain, authType);
        String wildcardName = hostName.replaceFirst("^[^.]+(?=\\.[^.]+\\.[^.])", "*");
        Collection<List<?>> names = chain[0].getSubjectAlternativeNames();
        if (names == null
                || names.stream()
                        .noneMatch(name -> DNS_NAME_TYPE.equals(name.get(0))
                                && name.get(1) instanceof String dnsName
                                && (dnsName.equalsIgnoreCase(hostName) || dnsName.equalsIgnoreCase(wildcardName)))) {
            throw new CertificateException("the certificate is not for " + hostName);
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        delegate.checkClientTrusted(chain, authType, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        delegate.checkClientTrusted(chain, authType, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        delegate.checkClientTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return delegate.getAcceptedIssuers();
    }
}
