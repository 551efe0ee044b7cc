/**
 * The data model of a {@code create feed} statement that the web builder edits. The server converts it from the syntax
 * tree and prints it, so the browser needs no parser.
 */
@NullMarked
package org.roses.querybuilder.form;

import org.jspecify.annotations.NullMarked;
