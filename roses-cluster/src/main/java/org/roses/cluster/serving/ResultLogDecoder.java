package org.roses.cluster.serving;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.roses.cluster.message.Fragment;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.store.Store;

/**
 * Decodes one batch of the result log. Fragments stay in the store until their message is applied, because the
 * checkpoint may lie between two of them.
 */
final class ResultLogDecoder {
    private static final String METADATA_PREFIX = "fragment:";

    private final List<Fragment> lastFragments = new ArrayList<>();
    private final Store store;

    ResultLogDecoder(Store store) {
        this.store = store;
    }

    /** Returns empty for a fragment that does not complete a message. */
    Optional<ResultLogRecord> decodeRecord(ConsumerRecord<?, byte[]> record) {
        MessageSerde.Message message = MessageSerde.deserialize(record.value(), MessageSerde.Message.class, record);
        if (!(message instanceof Fragment fragment)) {
            return Optional.of((ResultLogRecord) message);
        }
        String prefix = METADATA_PREFIX + getMessageKey(fragment);
        if (!fragment.last()) {
            store.update(transaction -> transaction.metadata().put(prefix + fragment.index(), fragment.bytes()));
            return Optional.empty();
        }
        lastFragments.add(fragment);
        return fragment.assembleMessage(index -> store.getMetadata(prefix + index))
                .map(bytes -> MessageSerde.deserialize(bytes, ResultLogRecord.class, record));
    }

    /** Deletes the fragments of the decoded messages, which must be committed, and expired fragments. */
    void deleteFragments() {
        for (Fragment last : lastFragments) {
            store.update(transaction -> transaction.metadata().findByPrefix(METADATA_PREFIX).keySet().stream()
                    .filter(key -> key.startsWith(getMessageKey(last))
                            || Long.parseLong(key.substring(0, key.indexOf(' '))) < last.getExpiryCutoff())
                    .forEach(key -> transaction.metadata().remove(METADATA_PREFIX + key)));
        }
    }

    private static String getMessageKey(Fragment fragment) {
        return fragment.time() + " " + fragment.messageId() + " ";
    }
}
