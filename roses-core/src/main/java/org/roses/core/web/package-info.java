/**
 * HTTP abstractions that let handlers be independent of the server library and be tested without a socket.
 *
 * <p>Each module declares its endpoints as {@link org.roses.core.web.Route}s, and a server joins them into one
 * {@link org.roses.core.web.Router}, which produces the 401 and 405 responses. A handler is called on an event loop. It
 * moves blocking work to an executor that a {@link org.roses.core.web.ConcurrencyLimiter} bounds.
 */
@NullMarked
package org.roses.core.web;

import org.jspecify.annotations.NullMarked;
