/**
 * Plans the requests to each search source for all of its feeds together. Each feed's unshared plan is split into
 * conjunctions, and a strategy searches for the cheapest set of requests that covers them all. Results do not depend on
 * which request fetches an item: feeds test the item by its fields and its implied conditions.
 */
@NullMarked
package org.roses.evaluation.pull;

import org.jspecify.annotations.NullMarked;
