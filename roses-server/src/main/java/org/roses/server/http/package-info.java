/** The HTTP server. Netty and Reactor types are not exposed outside this package. */
@NullMarked
package org.roses.server.http;

import org.jspecify.annotations.NullMarked;
