/**
 * Delivers subscriptions. A file is rewritten whenever its feed changes. Mail and webhooks are sent from an outbox: the
 * items of a delivery are claimed before the first attempt, and removed from the outbox after the delivery succeeds.
 */
@NullMarked
package org.roses.dissemination.deliver;

import org.jspecify.annotations.NullMarked;
