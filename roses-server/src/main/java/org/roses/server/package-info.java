/** Assembles the modules. {@link org.roses.server.Roses} is the facade for embedding the engine. */
@NullMarked
package org.roses.server;

import org.jspecify.annotations.NullMarked;
