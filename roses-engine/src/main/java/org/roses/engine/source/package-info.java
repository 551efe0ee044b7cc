/** Keeps the poller, the requests to search sources and the lookups of joins in step with the catalog. */
@NullMarked
package org.roses.engine.source;

import org.jspecify.annotations.NullMarked;
