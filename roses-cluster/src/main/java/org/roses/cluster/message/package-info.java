/** The records in the topics. Their serialized type and property names are the storage format and must not change. */
@NullMarked
package org.roses.cluster.message;

import org.jspecify.annotations.NullMarked;
