package org.roses.acquisition.fetch;

import java.util.Optional;
import org.roses.core.algebra.Location;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.Source;

/**
 * The parameters of one request for a source.
 *
 * @param location the source's location, or a location that it links or redirects to
 * @param validators the cache validators to send
 */
public record FetchRequest(Source source, Location location, Optional<DocumentSnapshot.CacheValidators> validators) {}
