package org.roses.core.catalog;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.syntax.Script;

/** A declaration that is not in effect, because it depends on a name that no script declares any more. */
public record Suspension(Declaration declaration, Identifier missingName) {
    public String getReason() {
        return "it depends on '" + missingName + "', which is no longer declared";
    }

    /**
     * Finds the declarations to suspend: those that may lack a dependency and do, and their dependents. A new statement
     * that is sent over HTTP is never suspended, because its sender can be given an error.
     */
    static Map<Identifier, Suspension> findSuspensions(
            Collection<Declaration> declarations,
            Predicate<Declaration> mayLackDependency,
            Predicate<Identifier> isMissing) {
        Map<Identifier, Suspension> suspensions = new LinkedHashMap<>();
        declarations.stream()
                .filter(mayLackDependency)
                .forEach(declaration -> declaration.expression().forEachLeaf(leaf -> {
                    if (leaf instanceof PlanNode.Reference(Identifier name) && isMissing.test(name)) {
                        suspensions.putIfAbsent(declaration.name(), new Suspension(declaration, name));
                    }
                }));
        if (!suspensions.isEmpty()) {
            DependencyResolver.findDependents(
                    List.copyOf(suspensions.keySet()),
                    declarations.stream().filter(mayLackDependency.or(other -> other.getOwner() == Script.Owner.FILE)),
                    (name, dependents) -> dependents.forEach(dependent -> suspensions.putIfAbsent(
                            dependent.name(),
                            new Suspension(dependent, requireNonNull(suspensions.get(name)).missingName))));
        }
        return suspensions;
    }
}
