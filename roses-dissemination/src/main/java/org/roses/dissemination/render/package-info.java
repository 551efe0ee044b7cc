/** Renders feeds. The same page always renders to the same bytes, so an ETag remains valid across restarts. */
@NullMarked
package org.roses.dissemination.render;

import org.jspecify.annotations.NullMarked;
