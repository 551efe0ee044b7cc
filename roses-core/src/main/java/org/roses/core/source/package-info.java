/** Sources and poll results. The acquisition module creates these values and the store persists them. */
@NullMarked
package org.roses.core.source;

import org.jspecify.annotations.NullMarked;
