package org.roses.acquisition.fetch;

/**
 * Holds the outcome of a finished fetch and builds the result from it and the response body, which is still buffered.
 */
interface FetchResultBuilder {
    FetchResult build(SpillingBuffer body);
}
