/** Receives pushed updates from the sources that support WebSub (the W3C Recommendation of January 2018). */
@NullMarked
package org.roses.acquisition.push;

import org.jspecify.annotations.NullMarked;
