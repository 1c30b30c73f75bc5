import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.opensearch.Version;
import org.opensearch.cluster.ClusterInfo;
import org.opensearch.cluster.ClusterModule;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.SnapshotsInProgress;
import org.opensearch.cluster.metadata.IndexMetadata;
import org.opensearch.cluster.node.DiscoveryNode;
import org.opensearch.cluster.node.DiscoveryNodeRole;
import org.opensearch.cluster.routing.RecoverySource;
import org.opensearch.cluster.routing.RoutingNodes;
import org.opensearch.cluster.routing.RoutingTable;
import org.opensearch.cluster.routing.ShardRouting;
import org.opensearch.cluster.routing.UnassignedInfo;
import org.opensearch.cluster.routing.allocation.AllocationService;
import org.opensearch.cluster.routing.allocation.RoutingAllocation;
import org.opensearch.cluster.routing.allocation.allocator.BalancedShardsAllocator;
import org.opensearch.cluster.routing.allocation.command.MoveAllocationCommand;
import org.opensearch.cluster.routing.allocation.decider.AllocationDecider;
import org.opensearch.cluster.routing.allocation.decider.AllocationDeciders;
import org.opensearch.common.settings.ClusterSettings;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.xcontent.XContentHelper;
import org.opensearch.common.xcontent.json.JsonXContent;
import org.opensearch.core.common.transport.TransportAddress;
import org.opensearch.core.index.shard.ShardId;
import org.opensearch.index.store.StoreFileMetadata;
import org.opensearch.repositories.IndexId;
import org.opensearch.snapshots.Snapshot;
import org.opensearch.snapshots.SnapshotId;
import org.opensearch.snapshots.SnapshotShardSizeInfo;

/** OpenSearch 2.19 and 3. An instance serves one run. */
final class Flavour {
    private static final int ONE_MINOR_VERSION = 10_000;

    private final Gateway gateway = new Gateway();
    private State state;
    private ClusterInfo info;
    private AllocationDeciders deciders;
    private AllocationService service;

    @SuppressWarnings("removal") // the one constructor of ClusterInfo that both versions have
    void prepare(State next) {
        if (state == null || !state.settings.equals(next.settings)) {
            configure(next.settings);
        }
        state = next;
        Disks disks = new Disks(state);
        info = new ClusterInfo(disks.usages, disks.usages, disks.sizes, disks.paths, disks.reserved, Map.of());
        gateway.prepare(state);
    }

    private void configure(Settings settings) {
        ClusterSettings known = new ClusterSettings(settings, ClusterSettings.BUILT_IN_CLUSTER_SETTINGS);
        List<AllocationDecider> all =
                new ArrayList<>(ClusterModule.createAllocationDeciders(settings, known, List.of()));
        all.add(new WarmUp(() -> state));
        deciders = new AllocationDeciders(all);
        BalancedShardsAllocator balancer = new BalancedShardsAllocator(settings, known);
        service = new AllocationService(deciders, gateway, balancer, () -> info, () -> SnapshotShardSizeInfo.EMPTY) {
            @Override
            protected long currentNanoTime() {
                return state.request.number("now");
            }
        };
    }

    ClusterState reroute() {
        return service.reroute(state.cluster, "simulated");
    }

    ClusterState dropDeadNodes() {
        return service.disassociateDeadNodes(state.cluster, false, "simulated");
    }

    /** The command alone: the simulator asks for the reroute that follows. Refuses by IllegalArgumentException. */
    ClusterState move(String index, int shard, String from, String to) {
        RoutingAllocation allocation = allocation();
        allocation.debugDecision(true);
        allocation.ignoreDisable(true);
        gateway.beforeAllocation(allocation);
        new MoveAllocationCommand(index, shard, from, to).execute(allocation, false);
        return ClusterState.builder(state.cluster)
                .routingTable(new RoutingTable.Builder()
                        .updateNodes(0, allocation.routingNodes())
                        .build())
                .build();
    }

    /** A fresh one on the state of the request. */
    RoutingAllocation allocation() {
        return new RoutingAllocation(
                deciders,
                new RoutingNodes(state.cluster, false),
                state.cluster,
                info,
                SnapshotShardSizeInfo.EMPTY,
                state.request.number("now"));
    }

    /** OpenSearch has nothing to add to an answer. */
    void addTo(Map<String, Object> answer) {}

    List<String> indexOrder() {
        return gateway.indexOrder();
    }

    static Map<String, Object> parse(String json) {
        return XContentHelper.convertToMap(JsonXContent.jsonXContent, json, true);
    }

    static String print(Map<String, Object> fields) throws IOException {
        return JsonXContent.contentBuilder().map(fields).toString();
    }

    static DiscoveryNode node(Fields node, TransportAddress address) {
        return new DiscoveryNode(
                node.text("name"),
                node.text("id"),
                node.text("id"),
                node.text("host"),
                node.text("address"),
                address,
                node.textMap("labels"),
                Set.of(DiscoveryNodeRole.DATA_ROLE),
                Version.fromId(Version.CURRENT.id - ONE_MINOR_VERSION * node.count("versions_behind")));
    }

    static int indexVersion() {
        return Version.CURRENT.id;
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

    static String message(UnassignedInfo info) {
        return info.getMessage();
    }

    static void describe(UnassignedInfo info, Map<String, Object> fields) {
        fields.put("reason", info.getReason().name());
        fields.put("delayed", info.isDelayed());
        fields.put("failures", info.getNumFailedAllocations());
    }

    static ShardRouting unassigned(ShardId shard, boolean primary, RecoverySource source, UnassignedInfo info) {
        return ShardRouting.newUnassigned(shard, primary, source, info);
    }

    static ShardRouting started(ShardRouting copy, Fields fields) {
        return copy.moveToStarted();
    }

    static StoreFileMetadata file(String name, long bytes) {
        return new StoreFileMetadata(name, bytes, name, Version.CURRENT.luceneVersion);
    }

    static RoutingTable.Builder tableBuilder(RoutingTable table) {
        return RoutingTable.builder(table);
    }

    /** OpenSearch keeps nothing about an index beyond what all systems do. */
    static IndexMetadata.Builder complete(IndexMetadata.Builder index, Fields fields) {
        return index;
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
