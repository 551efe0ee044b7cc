package org.roses.store;

import java.util.List;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.feed.HubSubscription;

/** Persists the subscriptions to the built-in WebSub hub. */
public final class HubSubscriptionDao {
    private final Database database;

    HubSubscriptionDao(Database database) {
        this.database = database;
    }

    public void put(HubSubscription subscription) {
        database.update(
                "INSERT OR REPLACE INTO follower VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                subscription.callback().key(),
                subscription.topic(),
                subscription.feed().getKey(),
                subscription.format(),
                subscription.key(),
                subscription.secret(),
                subscription.expiresAt(),
                PositionCodec.PLAIN.write(List.of(subscription.cursor())));
    }

    public void remove(HubSubscription subscription) {
        database.update(
                "DELETE FROM follower WHERE callback = ? AND topic = ?",
                subscription.callback().key(),
                subscription.topic());
    }

    public List<HubSubscription> findAll() {
        return database.queryList(
                "SELECT * FROM follower",
                row -> new HubSubscription(
                        Location.Remote.parse(row.getString(1)).orElseThrow(),
                        row.getString(2),
                        new Identifier(row.getString(3)),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6),
                        row.getLong(7),
                        PositionCodec.PLAIN.read(row.getBytes(8)).get(0)));
    }
}
