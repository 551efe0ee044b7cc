package org.roses.acquisition.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdom2.Namespace;

/** The XML namespaces that occur in feeds. */
final class Namespaces {
    static final Namespace ATOM = Namespace.getNamespace("http://www.w3.org/2005/Atom");
    static final Namespace ATOM_03 = Namespace.getNamespace("http://purl.org/atom/ns#");
    static final Namespace RSS_10 = Namespace.getNamespace("http://purl.org/rss/1.0/");
    static final Namespace RDF = Namespace.getNamespace("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#");
    static final Namespace CONTENT = Namespace.getNamespace("content", "http://purl.org/rss/1.0/modules/content/");

    private static final Map<String, String> URI_BY_PREFIX = Map.ofEntries(
            Map.entry("atom", ATOM.getURI()),
            Map.entry("content", CONTENT.getURI()),
            Map.entry("rdf", RDF.getURI()),
            Map.entry("dc", "http://purl.org/dc/elements/1.1/"),
            Map.entry("dcterms", "http://purl.org/dc/terms/"),
            Map.entry("georss", "http://www.georss.org/georss"),
            Map.entry("itunes", "http://www.itunes.com/dtds/podcast-1.0.dtd"),
            Map.entry("media", "http://search.yahoo.com/mrss/"),
            Map.entry("podcast", "https://podcastindex.org/namespace/1.0"),
            Map.entry("slash", "http://purl.org/rss/1.0/modules/slash/"),
            Map.entry("wfw", "http://wellformedweb.org/CommentAPI/"));
    private static final Map<String, String> PREFIX_BY_URI = URI_BY_PREFIX.entrySet().stream()
            .collect(Collectors.toMap(binding -> binding.getValue().toLowerCase(Locale.ROOT), Map.Entry::getKey));

    private Namespaces() {}

    /** Returns the namespace URI to bind {@code prefix} to if a document uses it without declaring it. */
    static String getDefaultUri(String prefix) {
        return URI_BY_PREFIX.getOrDefault(prefix, "urn:x-undeclared:" + URLEncoder.encode(prefix, UTF_8));
    }

    /**
     * Returns the conventional prefix of a well-known namespace, so that one query works for every publisher, otherwise
     * the declared prefix.
     */
    static String getCanonicalPrefix(Namespace namespace) {
        return PREFIX_BY_URI.getOrDefault(namespace.getURI().toLowerCase(Locale.ROOT), namespace.getPrefix());
    }
}
