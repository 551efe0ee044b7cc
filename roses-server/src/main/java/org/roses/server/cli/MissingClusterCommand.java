package org.roses.server.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.roses.core.RosesException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Unmatched;

/** The placeholder for {@code roses cluster} in the jar that does not include Kafka. */
@Command(name = "cluster", description = "Run one node of a cluster on Kafka. It needs roses-cluster.jar.")
final class MissingClusterCommand implements Callable<Integer> {
    @Unmatched
    List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() {
        throw new RosesException(
                "this jar does not include the Kafka client. Run ./roses cluster, or roses-cluster.jar.");
    }
}
