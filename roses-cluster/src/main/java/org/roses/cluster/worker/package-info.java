/** The worker part of a node: the topology, and the catalog replica that its tasks use. */
@NullMarked
package org.roses.cluster.worker;

import org.jspecify.annotations.NullMarked;
