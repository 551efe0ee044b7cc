/** Finds, reads and watches script files. */
@NullMarked
package org.roses.server.scripts;

import org.jspecify.annotations.NullMarked;
