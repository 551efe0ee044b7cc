/** Reads committed data for feed readers, previews and the API. Nothing here waits for a writer. */
@NullMarked
package org.roses.engine.read;

import org.jspecify.annotations.NullMarked;
