/**
 * The management API and the web application's static files.
 *
 * <p>To add an operation, declare its route in {@code ApiRoutes}, its JSON bodies in {@code ApiBodies}, and both in
 * {@code openapi.yaml}. A handler is blocking code on a virtual thread. It holds one of a few permits while it runs, so
 * it must wait for the engine with {@code ApiRequest.awaitResult}, which releases the permit, instead of a plain join.
 */
@NullMarked
package org.roses.querybuilder;

import org.jspecify.annotations.NullMarked;
