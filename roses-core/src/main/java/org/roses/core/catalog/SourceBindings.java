package org.roses.core.catalog;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.roses.core.algebra.Location;
import org.roses.core.source.SourceBinding;
import org.roses.core.syntax.Script;

/**
 * Maps names and locations to stable source ids. A runtime stores the {@link CatalogDiff#sourceBindings changes}, and
 * restores them before it loads any statement. Not thread-safe.
 *
 * <p>Each registered name has a binding. A location has one only if a source has moved to or from it, and is otherwise
 * its own id. The keys are opaque to runtimes.
 */
public final class SourceBindings {
    private static final String LOCATION_PREFIX = "location:";

    private final Map<String, SourceBinding> bindingsByKey = new HashMap<>();
    private final Map<Location, SourceBinding> locationBindingsById = new HashMap<>();

    /** Returns the id of the source that an inline location, an OPML list's member or a new name denotes. */
    public Location getSourceId(Location location) {
        return hasMovedSources()
                ? findBinding(createKey(location)).map(SourceBinding::sourceId).orElse(location)
                : location;
    }

    /** Returns the binding of an id that {@link #getSourceId} has returned. */
    public SourceBinding getBinding(Location sourceId) {
        return locationBindingsById.getOrDefault(sourceId, SourceBinding.of(sourceId));
    }

    /** Sets the binding of {@code key}, or removes it if {@code binding} is empty. */
    public void setBinding(String key, Optional<SourceBinding> binding) {
        SourceBinding previous =
                binding.isPresent() ? bindingsByKey.put(key, binding.get()) : bindingsByKey.remove(key);
        if (key.startsWith(LOCATION_PREFIX)) {
            if (previous != null) {
                locationBindingsById.remove(previous.sourceId(), previous);
            }
            binding.ifPresent(current -> locationBindingsById.put(current.sourceId(), current));
        }
    }

    boolean hasMovedSources() {
        return !locationBindingsById.isEmpty();
    }

    public Optional<SourceBinding> findBinding(String key) {
        return Optional.ofNullable(bindingsByKey.get(key));
    }

    /** Calls {@code action} with the key and binding of each name that a script file declares or once declared. */
    void forEachScriptName(BiConsumer<String, SourceBinding> action) {
        String prefix = getKeyPrefix(Script.Owner.FILE);
        bindingsByKey.forEach((key, binding) -> {
            if (key.startsWith(prefix)) {
                action.accept(key, binding);
            }
        });
    }

    static String createKey(Location location) {
        return LOCATION_PREFIX + location.key();
    }

    /** A name is scoped by its owner, so a statement sent over HTTP cannot move a script's source. */
    static String createKey(Declaration declaration) {
        return getKeyPrefix(declaration.getOwner()) + declaration.name().getKey();
    }

    private static String getKeyPrefix(Script.Owner owner) {
        return owner == Script.Owner.FILE ? "script:" : "api:";
    }
}
