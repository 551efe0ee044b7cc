/** Serves feeds over HTTP: authorizes each request, and responds with rendered bytes from a cache. */
@NullMarked
package org.roses.dissemination.serve;

import org.jspecify.annotations.NullMarked;
