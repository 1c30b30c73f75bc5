import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.SnapshotsInProgress;
import org.elasticsearch.cluster.SnapshotsInProgress.ShardSnapshotStatus;
import org.elasticsearch.cluster.metadata.Metadata;
import org.elasticsearch.cluster.metadata.NodesShutdownMetadata;
import org.elasticsearch.cluster.metadata.SingleNodeShutdownMetadata;
import org.elasticsearch.cluster.routing.ShardRouting;
import org.elasticsearch.cluster.routing.UnassignedInfo;
import org.elasticsearch.cluster.routing.allocation.decider.AllocationDecider;
import org.elasticsearch.common.Strings;
import org.elasticsearch.common.xcontent.XContentHelper;
import org.elasticsearch.core.TimeValue;
import org.elasticsearch.index.shard.ShardId;
import org.elasticsearch.index.store.StoreFileMetadata;
import org.elasticsearch.repositories.IndexId;
import org.elasticsearch.repositories.ShardGeneration;
import org.elasticsearch.snapshots.Snapshot;
import org.elasticsearch.snapshots.SnapshotId;
import org.elasticsearch.xcontent.json.JsonXContent;

/** Where all versions of Elasticsearch differ from OpenSearch. */
final class Product {
    static {
        // Otherwise each of upstream's maps of indices draws an order of its own from the clock.
        System.setProperty("hppc.bitmixer", "none");
    }

    private Product() {}

    /** Stand-ins for the deciders that the jars lack. */
    static List<AllocationDecider> missingDeciders(Supplier<State> state) {
        return List.of(new Tiers(state));
    }

    static Map<String, Object> parse(String json) {
        return XContentHelper.convertToMap(JsonXContent.jsonXContent, json, true);
    }

    static String print(Map<String, Object> fields) throws IOException {
        return Strings.toString(JsonXContent.contentBuilder().map(fields));
    }

    static UnassignedInfo info(UnassignedInfo.Reason reason, String message, Fields copy, Nodes nodes) {
        boolean remembers = copy.has("last_node") && reason != UnassignedInfo.Reason.REALLOCATED_REPLICA;
        return new UnassignedInfo(
                reason,
                message,
                null,
                copy.count("failures"),
                copy.number("since"),
                0,
                copy.flag("delayed"),
                UnassignedInfo.AllocationStatus.NO_ATTEMPT,
                Set.of(),
                remembers ? nodes.idOf(copy.text("last_node")) : null);
    }

    static StoreFileMetadata file(String name, long bytes) {
        return new StoreFileMetadata(name, bytes, name, org.apache.lucene.util.Version.LATEST.toString());
    }

    /** Adds the shutdown markers, the data streams and the running snapshot. */
    static ClusterState complete(ClusterState cluster, State state) {
        Metadata.Builder metadata =
                Metadata.builder(cluster.metadata()).putCustom(NodesShutdownMetadata.TYPE, shutdowns(state));
        Flavour.addStreams(metadata, state);
        return ClusterState.builder(cluster)
                .metadata(metadata)
                .putCustom(SnapshotsInProgress.TYPE, snapshots(cluster, state))
                .build();
    }

    private static NodesShutdownMetadata shutdowns(State state) {
        Map<String, SingleNodeShutdownMetadata> markers = new HashMap<>();
        for (Fields marker : state.request.objects("shutdowns")) {
            String id = state.nodes.idOf(marker.text("node"));
            SingleNodeShutdownMetadata.Builder made = SingleNodeShutdownMetadata.builder()
                    .setNodeId(id)
                    .setType(SingleNodeShutdownMetadata.Type.parse(marker.text("type")))
                    .setReason("simulated")
                    .setStartedAtMillis(0)
                    .setTargetNodeName(marker.text("target"));
            if (marker.has("delay")) {
                made.setAllocationDelay(TimeValue.timeValueNanos(marker.number("delay")));
            }
            markers.put(id, made.build());
        }
        return new NodesShutdownMetadata(markers);
    }

    private static SnapshotsInProgress snapshots(ClusterState cluster, State state) {
        Map<ShardId, ShardSnapshotStatus> read = new HashMap<>();
        Map<String, IndexId> indices = new HashMap<>();
        for (ShardId shard : state.shards.keySet()) {
            String name = shard.getIndexName();
            ShardRouting primary = cluster.routingTable().shardRoutingTable(shard).primaryShard();
            if (state.indices.get(name).flag("in_snapshot") && primary.active()) {
                indices.put(name, new IndexId(name, name));
                read.put(shard, new ShardSnapshotStatus(primary.currentNodeId(), new ShardGeneration(0)));
            }
        }
        Snapshot snapshot = new Snapshot("simulated", new SnapshotId("simulated", "simulated"));
        return read.isEmpty()
                ? SnapshotsInProgress.EMPTY
                : SnapshotsInProgress.EMPTY.withAddedEntry(Flavour.snapshot(snapshot, indices, read));
    }
}
