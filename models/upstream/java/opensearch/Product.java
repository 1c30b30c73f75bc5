import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.opensearch.Version;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.SnapshotsInProgress;
import org.opensearch.cluster.routing.UnassignedInfo;
import org.opensearch.cluster.routing.allocation.decider.AllocationDecider;
import org.opensearch.common.xcontent.XContentHelper;
import org.opensearch.common.xcontent.json.JsonXContent;
import org.opensearch.core.index.shard.ShardId;
import org.opensearch.index.store.StoreFileMetadata;
import org.opensearch.repositories.IndexId;
import org.opensearch.snapshots.Snapshot;
import org.opensearch.snapshots.SnapshotId;

/** Where OpenSearch differs from both versions of Elasticsearch. */
final class Product {
    private Product() {}

    /** Its jars lack none. */
    static List<AllocationDecider> missingDeciders(Supplier<State> state) {
        return List.of();
    }

    static Map<String, Object> parse(String json) {
        return XContentHelper.convertToMap(JsonXContent.jsonXContent, json, true);
    }

    static String print(Map<String, Object> fields) throws IOException {
        return JsonXContent.contentBuilder().map(fields).toString();
    }

    static UnassignedInfo info(UnassignedInfo.Reason reason, String message, Fields copy, Nodes nodes) {
        return new UnassignedInfo(
                reason,
                message,
                null,
                copy.count("failures"),
                copy.number("since"),
                0,
                copy.flag("delayed"),
                UnassignedInfo.AllocationStatus.NO_ATTEMPT,
                Set.of());
    }

    static StoreFileMetadata file(String name, long bytes) {
        return new StoreFileMetadata(name, bytes, name, Version.CURRENT.luceneVersion);
    }

    /** Adds the snapshot that is reading the active primaries of some indices. */
    static ClusterState complete(ClusterState cluster, State state) {
        Map<ShardId, SnapshotsInProgress.ShardSnapshotStatus> read = new HashMap<>();
        List<IndexId> indices = new ArrayList<>();
        state.indices.forEach((name, index) -> {
            if (index.flag("in_snapshot")) {
                indices.add(new IndexId(name, name));
                cluster.routingTable().allShards(name).stream()
                        .filter(copy -> copy.primary() && copy.active())
                        .forEach(copy -> read.put(
                                copy.shardId(),
                                new SnapshotsInProgress.ShardSnapshotStatus(copy.currentNodeId(), "0")));
            }
        });
        if (read.isEmpty()) {
            return cluster;
        }
        Snapshot snapshot = new Snapshot("simulated", new SnapshotId("simulated", "simulated"));
        SnapshotsInProgress.Entry running = SnapshotsInProgress.startedEntry(
                snapshot, false, true, indices, List.of(), 0, 0, read, Map.of(), Version.CURRENT, false);
        return ClusterState.builder(cluster)
                .putCustom(SnapshotsInProgress.TYPE, SnapshotsInProgress.of(List.of(running)))
                .build();
    }
}
