/**
 * Computes when each source is polled. This package reads no clock and performs no I/O.
 *
 * <p>A request budget is allocated to minimize the latency of feeds. An item waits half its source's interval on
 * average, so total latency is minimal when each interval is proportional to 1/√(rate × reference count). Two
 * constraints take precedence: a source must be polled before unseen items leave its document, and the limits of the
 * operator and the publisher apply.
 */
@NullMarked
package org.roses.acquisition.schedule;

import org.jspecify.annotations.NullMarked;
