import java.util.Map;
import java.util.Set;
import org.opensearch.Version;
import org.opensearch.cluster.ClusterState;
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
import org.opensearch.common.settings.ClusterSettings;
import org.opensearch.common.settings.Settings;
import org.opensearch.core.common.transport.TransportAddress;
import org.opensearch.core.index.shard.ShardId;
import org.opensearch.snapshots.SnapshotShardSizeInfo;

/** The part of a Flavour that OpenSearch and Elasticsearch 7 share. */
abstract class Classic extends Engine {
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
        RoutingTable table = new RoutingTable.Builder().updateNodes(0, allocation.routingNodes()).build();
        return ClusterState.builder(state.cluster).routingTable(table).build();
    }

    @Override
    RoutingAllocation allocation() {
        RoutingNodes nodes = new RoutingNodes(state.cluster, false);
        return new RoutingAllocation(
                deciders, nodes, state.cluster, info, SnapshotShardSizeInfo.EMPTY, state.request.number("now"));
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

    static RoutingTable.Builder tableBuilder(RoutingTable table) {
        return RoutingTable.builder(table);
    }

    /** These versions keep no forecasts. */
    static IndexMetadata.Builder complete(IndexMetadata.Builder index, Fields fields) {
        return index;
    }
}
