/**
 * All settings, with their defaults and validation. {@code properties.xml} documents each setting, and a test verifies
 * that it matches the definitions.
 */
@NullMarked
package org.roses.core.settings;

import org.jspecify.annotations.NullMarked;
