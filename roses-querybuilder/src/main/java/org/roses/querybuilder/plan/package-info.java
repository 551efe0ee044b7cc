/** Renders a plan as text, JSON or a Graphviz graph. */
@NullMarked
package org.roses.querybuilder.plan;

import org.jspecify.annotations.NullMarked;
