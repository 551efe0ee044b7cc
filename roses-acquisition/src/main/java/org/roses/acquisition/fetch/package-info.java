/**
 * Fetches the bytes of a source over HTTP or from a file, within size and time limits. Netty and Reactor types are
 * confined to this package.
 */
@NullMarked
package org.roses.acquisition.fetch;

import org.jspecify.annotations.NullMarked;
