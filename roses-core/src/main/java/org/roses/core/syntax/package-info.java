/** The syntax trees of scripts: records with source positions. The catalog validates them and resolves names. */
@NullMarked
package org.roses.core.syntax;

import org.jspecify.annotations.NullMarked;
