import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.elasticsearch.Version;
import org.elasticsearch.cluster.ClusterInfo;
import org.elasticsearch.cluster.ClusterModule;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.SnapshotsInProgress;
import org.elasticsearch.cluster.SnapshotsInProgress.ShardSnapshotStatus;
import org.elasticsearch.cluster.metadata.Metadata;
import org.elasticsearch.cluster.metadata.NodesShutdownMetadata;
import org.elasticsearch.cluster.metadata.SingleNodeShutdownMetadata;
import org.elasticsearch.cluster.routing.ShardRouting;
import org.elasticsearch.cluster.routing.UnassignedInfo;
import org.elasticsearch.cluster.routing.allocation.AllocationService;
import org.elasticsearch.cluster.routing.allocation.RoutingAllocation;
import org.elasticsearch.cluster.routing.allocation.decider.AllocationDecider;
import org.elasticsearch.cluster.routing.allocation.decider.AllocationDeciders;
import org.elasticsearch.common.Strings;
import org.elasticsearch.common.settings.ClusterSettings;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.common.xcontent.XContentHelper;
import org.elasticsearch.core.TimeValue;
import org.elasticsearch.index.shard.ShardId;
import org.elasticsearch.index.store.StoreFileMetadata;
import org.elasticsearch.repositories.IndexId;
import org.elasticsearch.repositories.ShardGeneration;
import org.elasticsearch.snapshots.Snapshot;
import org.elasticsearch.snapshots.SnapshotId;
import org.elasticsearch.xcontent.json.JsonXContent;

/** The part of a Flavour that Elasticsearch 7 and 8 share. An instance serves one run. */
abstract class Elastic {
    private static final int ONE_MINOR_VERSION = 10_000;

    static {
        // Otherwise each of upstream's maps of indices draws an order of its own from the clock.
        System.setProperty("hppc.bitmixer", "none");
    }

    protected final Gateway gateway = Flavour.gateway();
    protected State state;
    protected ClusterInfo info;
    protected AllocationDeciders deciders;
    protected AllocationService service;

    /** Makes the service anew, once the deciders have been. */
    protected abstract AllocationService newService(Settings settings, ClusterSettings known);

    /** Deciders to be asked before upstream's. */
    protected List<AllocationDecider> observers() {
        return List.of();
    }

    void prepare(State next) {
        if (state == null || !state.settings.equals(next.settings)) {
            ClusterSettings known = new ClusterSettings(next.settings, ClusterSettings.BUILT_IN_CLUSTER_SETTINGS);
            List<AllocationDecider> all = new ArrayList<>(observers());
            all.addAll(ClusterModule.createAllocationDeciders(next.settings, known, List.of()));
            all.add(new Tiers(() -> state));
            all.add(new WarmUp(() -> state));
            deciders = new AllocationDeciders(all);
            service = newService(next.settings, known);
        }
        state = next;
        info = Flavour.clusterInfo(new Disks(state));
        gateway.prepare(state);
    }

    ClusterState dropDeadNodes() {
        return service.disassociateDeadNodes(state.cluster, false, "simulated");
    }

    List<String> indexOrder() {
        return gateway.indexOrder();
    }

    /** Adds the fields that only this system has. */
    abstract void addTo(Map<String, Object> answer);

    /** A fresh one on the state of the request. */
    abstract RoutingAllocation allocation();

    static Map<String, Object> parse(String json) {
        return XContentHelper.convertToMap(JsonXContent.jsonXContent, json, true);
    }

    static String print(Map<String, Object> fields) throws IOException {
        return Strings.toString(JsonXContent.contentBuilder().map(fields));
    }

    static Version version(Fields node) {
        return Version.fromId(Version.CURRENT.id - ONE_MINOR_VERSION * node.count("versions_behind"));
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
