package org.roses.store;

import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.Declaration;

/** Persists the original text of the declarations that were sent over HTTP. */
public final class StatementDao {
    private final Database database;

    StatementDao(Database database) {
        this.database = database;
    }

    /** Returns all declarations as one script. */
    public String readScript() {
        return String.join(
                ";\n",
                database.queryList("SELECT text FROM statement ORDER BY rowid", row -> Database.readText(row, 1)));
    }

    public void put(Declaration declaration) {
        database.update(
                "INSERT OR REPLACE INTO statement VALUES (?, ?)",
                declaration.name().getKey(),
                declaration.getText());
    }

    public void remove(Identifier name) {
        database.update("DELETE FROM statement WHERE name = ?", name.getKey());
    }
}
