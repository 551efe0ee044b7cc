/** The command line. Results go to standard output and messages to standard error, both as UTF-8. */
@NullMarked
package org.roses.server.cli;

import org.jspecify.annotations.NullMarked;
