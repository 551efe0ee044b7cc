/** Value types for served feeds and subscriptions, shared by the store, dissemination and the API. */
@NullMarked
package org.roses.core.feed;

import org.jspecify.annotations.NullMarked;
