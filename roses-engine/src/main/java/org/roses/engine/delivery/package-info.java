/** Connects subscriptions and the WebSub hub to the served feeds and to the outbox. */
@NullMarked
package org.roses.engine.delivery;

import org.jspecify.annotations.NullMarked;
