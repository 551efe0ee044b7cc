package org.roses.store;

/** The DAOs of one transaction. */
public record Transaction(
        StatementDao statements,
        FeedDao feeds,
        SourceDao sources,
        ItemDao items,
        ResultDao results,
        OutboxDao outbox,
        HubSubscriptionDao hubSubscriptions,
        RetentionBoundsDao retentionBounds,
        MetadataDao metadata) {
    public BacklogDao backlog() {
        return new BacklogDao(items.getDatabase());
    }

    public JoiningMemberDao joiningMembers() {
        return new JoiningMemberDao(items.getDatabase());
    }

    public PendingLookupDao pendingLookups() {
        return new PendingLookupDao(items.getDatabase());
    }

    Transaction(Database database, OutboxDao outbox, FeedRedefinitions redefinitions) {
        this(
                new StatementDao(database),
                new FeedDao(database, redefinitions),
                new SourceDao(database),
                new ItemDao(database),
                new ResultDao(database, outbox),
                outbox,
                new HubSubscriptionDao(database),
                new RetentionBoundsDao(database),
                new MetadataDao(database));
    }
}
