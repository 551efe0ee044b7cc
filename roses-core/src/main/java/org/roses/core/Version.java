package org.roses.core;

import static java.util.Objects.requireNonNullElse;

/** The release version. */
public final class Version {
    /** The implementation version in the jar manifest, or "dev". */
    public static final String NUMBER =
            requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "dev");

    private Version() {}
}
