package org.roses.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Inserts rows into one table with multi-row statements, which is several times faster than one statement per row. */
final class BatchInsert {
    private static final int ROWS_PER_STATEMENT = 32;

    private final Database database;
    private final String sqlPrefix;
    private final List<@Nullable Object> values = new ArrayList<>();
    private int columnCount;

    /** {@code sqlPrefix} is the statement before {@code VALUES}. */
    BatchInsert(Database database, String sqlPrefix) {
        this.database = database;
        this.sqlPrefix = sqlPrefix;
    }

    /** Buffers {@code row}. The row is guaranteed to be inserted only after {@link #flush}. */
    void add(@Nullable Object... row) {
        columnCount = row.length;
        Collections.addAll(values, row);
        if (values.size() == ROWS_PER_STATEMENT * columnCount) {
            database.update(buildSql(ROWS_PER_STATEMENT), values.toArray());
            values.clear();
        }
    }

    void flush() {
        String singleRowSql = values.isEmpty() ? "" : buildSql(1);
        for (int startIndex = 0; startIndex < values.size(); startIndex += columnCount) {
            database.update(
                    singleRowSql,
                    values.subList(startIndex, startIndex + columnCount).toArray());
        }
        values.clear();
    }

    private String buildSql(int rowCount) {
        return sqlPrefix + " VALUES "
                + (",(?" + ",?".repeat(columnCount - 1) + ")").repeat(rowCount).substring(1);
    }
}
