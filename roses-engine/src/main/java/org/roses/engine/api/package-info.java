/**
 * The assembly of the engine. A runtime opens an {@link org.roses.engine.api.EngineState}, builds its own parts on it,
 * and passes those to {@link org.roses.engine.api.Engine}. Callers use {@link org.roses.engine.api.EngineService}.
 */
@NullMarked
package org.roses.engine.api;

import org.jspecify.annotations.NullMarked;
