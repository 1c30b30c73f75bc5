import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.elasticsearch.Version;
import org.elasticsearch.cluster.ClusterInfo;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.SnapshotsInProgress;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.cluster.metadata.Metadata;
import org.elasticsearch.cluster.node.DiscoveryNode;
import org.elasticsearch.cluster.node.DiscoveryNodeRole;
import org.elasticsearch.cluster.routing.RecoverySource;
import org.elasticsearch.cluster.routing.RoutingNodes;
import org.elasticsearch.cluster.routing.RoutingTable;
import org.elasticsearch.cluster.routing.ShardRouting;
import org.elasticsearch.cluster.routing.UnassignedInfo;
import org.elasticsearch.cluster.routing.allocation.AllocationService;
import org.elasticsearch.cluster.routing.allocation.RoutingAllocation;
import org.elasticsearch.cluster.routing.allocation.allocator.BalancedShardsAllocator;
import org.elasticsearch.cluster.routing.allocation.command.MoveAllocationCommand;
import org.elasticsearch.common.collect.ImmutableOpenMap;
import org.elasticsearch.common.settings.ClusterSettings;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.common.transport.TransportAddress;
import org.elasticsearch.index.seqno.RetentionLease;
import org.elasticsearch.index.shard.ShardId;
import org.elasticsearch.index.store.Store;
import org.elasticsearch.indices.store.TransportNodesListShardStoreMetadata.StoreFilesMetadata;
import org.elasticsearch.repositories.IndexId;
import org.elasticsearch.snapshots.Snapshot;
import org.elasticsearch.snapshots.SnapshotShardSizeInfo;

/** Elasticsearch 7.17. */
final class Flavour extends Elastic {
    @Override
    protected AllocationService newService(Settings settings, ClusterSettings known) {
        BalancedShardsAllocator balancer = new BalancedShardsAllocator(settings, known);
        return new AllocationService(deciders, gateway, balancer, () -> info, () -> SnapshotShardSizeInfo.EMPTY) {
            @Override
            protected long currentNanoTime() {
                return state.request.number("now");
            }
        };
    }

    ClusterState reroute() {
        return service.reroute(state.cluster, "simulated");
    }

    /** The command alone: the simulator asks for the reroute that follows. Refuses by IllegalArgumentException. */
    ClusterState move(String index, int shard, String from, String to) {
        RoutingAllocation allocation = allocation();
        allocation.debugDecision(true);
        allocation.ignoreDisable(true);
        gateway.beforeAllocation(allocation);
        new MoveAllocationCommand(index, shard, from, to).execute(allocation, false);
        RoutingTable table = RoutingTable.builder().updateNodes(0, allocation.routingNodes()).build();
        return ClusterState.builder(state.cluster).routingTable(table).build();
    }

    @Override
    RoutingAllocation allocation() {
        RoutingNodes nodes = new RoutingNodes(state.cluster, false);
        return new RoutingAllocation(
                deciders, nodes, state.cluster, info, SnapshotShardSizeInfo.EMPTY, state.request.number("now"));
    }

    @Override
    void addTo(Map<String, Object> answer) {
        List<Integer> ids = new ArrayList<>();
        gateway.table.forEach(index -> index.forEach(shard -> ids.add(state.shards.get(shard.shardId()).count("id"))));
        answer.put("listed_order", ids);
    }

    static Gateway gateway() {
        return new Gateway() {
            @Override
            public void afterPrimariesBeforeReplicas(RoutingAllocation allocation) {
                replicas.processExistingRecoveries(allocation);
            }
        };
    }

    private static <K, V> ImmutableOpenMap<K, V> open(Map<K, V> map) {
        return ImmutableOpenMap.<K, V>builder().putAll(map).build();
    }

    static ClusterInfo clusterInfo(Disks disks) {
        return new ClusterInfo(
                open(disks.usages),
                open(disks.usages),
                open(disks.sizes),
                ImmutableOpenMap.of(),
                open(disks.paths),
                open(disks.reserved));
    }

    static DiscoveryNode node(Fields node, TransportAddress address) {
        String id = node.text("id");
        Set<DiscoveryNodeRole> roles = Set.of(DiscoveryNodeRole.DATA_ROLE);
        return new DiscoveryNode(
                node.text("name"), id, id, node.text("host"), node.text("address"), address, node.textMap("labels"),
                roles, version(node));
    }

    static int indexVersion() {
        return Version.CURRENT.id;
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

    static StoreFilesMetadata store(ShardRouting copy, Store.MetadataSnapshot commit, List<RetentionLease> leases) {
        return new StoreFilesMetadata(copy.shardId(), commit, leases);
    }

    static RoutingTable.Builder tableBuilder(RoutingTable table) {
        return RoutingTable.builder(table);
    }

    /** Version 7 keeps no forecasts. */
    static IndexMetadata.Builder complete(IndexMetadata.Builder index, Fields fields) {
        return index;
    }

    /** Its allocator makes nothing of data streams. */
    static void addStreams(Metadata.Builder metadata, State state) {}

    static SnapshotsInProgress.Entry snapshot(
            Snapshot name, Map<String, IndexId> indices, Map<ShardId, SnapshotsInProgress.ShardSnapshotStatus> shards) {
        return SnapshotsInProgress.startedEntry(
                name, false, true, indices, List.of(), 0, 0, open(shards), Map.of(), Version.CURRENT, List.of());
    }
}
