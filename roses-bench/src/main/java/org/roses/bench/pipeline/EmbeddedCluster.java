package org.roses.bench.pipeline;

import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roses.bench.measure.ApiClient;
import org.roses.bench.measure.TempDirectory;
import org.roses.cluster.ClusterNode;
import org.roses.cluster.LocalBroker;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;
import org.roses.server.Roses;

/** A new cluster of serving nodes in this process, with the default settings. */
final class EmbeddedCluster implements AutoCloseable {
    private final TempDirectory tempDirectory = new TempDirectory();
    private final List<Roses> nodes = new ArrayList<>();

    /**
     * Blocks until the partitions are evenly assigned. {@link FakeFeedServer} serves each document once, so no
     * partition may move during a run.
     */
    EmbeddedCluster(String clusterName, int nodeCount, LocalBroker broker) throws IOException, InterruptedException {
        for (int node = 0; node < nodeCount; node++) {
            Settings settings = tempDirectory
                    .createSettings()
                    .with(Setting.CLUSTER_NAME, clusterName)
                    .with(
                            Setting.DATA_DIRECTORY,
                            tempDirectory.path().resolve("node" + node).toString());
            nodes.add(new ClusterNode(new EngineContext(
                            settings, Map.of(), Clock.systemUTC(), new ConsumerLogger(System.err::println)))
                    .startServing(broker.getClientSettings(), Optional.empty()));
        }
        for (Roses node : nodes) {
            new ApiClient(node)
                    .awaitMetric(
                            "roses_cluster_partitions",
                            (double) Settings.defaults().get(Setting.CLUSTER_PARTITIONS) / nodeCount);
        }
    }

    Roses getFirstNode() {
        return nodes.getFirst();
    }

    List<Roses> getNodes() {
        return nodes;
    }

    @Override
    public void close() throws IOException {
        nodes.forEach(Roses::close);
        tempDirectory.close();
    }
}
