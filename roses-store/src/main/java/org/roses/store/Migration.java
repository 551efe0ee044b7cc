package org.roses.store;

import java.util.function.Consumer;
import org.roses.core.Resources;

/**
 * One change of the database format.
 *
 * @param description an imperative phrase for log and error messages
 * @param action runs inside a transaction and must change nothing outside the database. It must not call DAOs or
 *     codecs whose layout a later format may change.
 */
record Migration(String description, Consumer<Database> action) {
    /** Returns a migration that executes the SQL resource {@code resourceName} of this package. */
    static Migration ofScript(String description, String resourceName) {
        return new Migration(
                description, database -> database.executeScript(Resources.readString(Migration.class, resourceName)));
    }
}
