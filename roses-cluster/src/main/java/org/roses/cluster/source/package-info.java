/**
 * Polling and filtering. The node that owns a partition polls its sources outside the stream threads, and sends each
 * poll result to that partition. The result is accepted only if no other poll of the source was committed first, and it
 * commits atomically with its items' results.
 */
@NullMarked
package org.roses.cluster.source;

import org.jspecify.annotations.NullMarked;
