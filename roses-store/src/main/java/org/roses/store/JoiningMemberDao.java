package org.roses.store;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Persists the sources that have joined an OPML list, until its feeds have evaluated their stored items. */
public final class JoiningMemberDao {
    private final Database database;

    JoiningMemberDao(Database database) {
        this.database = database;
    }

    public void addMember(int listId, int sourceId) {
        database.update("INSERT OR IGNORE INTO joining_member VALUES (?, ?)", listId, sourceId);
    }

    public void removeMembers(int listId) {
        database.update("DELETE FROM joining_member WHERE opml_source = ?", listId);
    }

    public Map<Integer, List<Integer>> findSourceIdsByList() {
        return database
                .queryList(
                        "SELECT opml_source, source FROM joining_member",
                        row -> Map.entry(row.getInt(1), row.getInt(2)))
                .stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }
}
