import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.cluster.ClusterInfo;
import org.elasticsearch.cluster.ClusterModule;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.SnapshotsInProgress;
import org.elasticsearch.cluster.metadata.DataStream;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.cluster.metadata.Metadata;
import org.elasticsearch.cluster.node.DiscoveryNode;
import org.elasticsearch.cluster.node.DiscoveryNodeRole;
import org.elasticsearch.cluster.node.VersionInformation;
import org.elasticsearch.cluster.routing.RecoverySource;
import org.elasticsearch.cluster.routing.RelocationFailureInfo;
import org.elasticsearch.cluster.routing.RoutingTable;
import org.elasticsearch.cluster.routing.ShardRouting;
import org.elasticsearch.cluster.routing.ShardRoutingRoleStrategy;
import org.elasticsearch.cluster.routing.UnassignedInfo;
import org.elasticsearch.cluster.routing.allocation.AllocationService;
import org.elasticsearch.cluster.routing.allocation.RoutingAllocation;
import org.elasticsearch.cluster.routing.allocation.WriteLoadForecaster;
import org.elasticsearch.cluster.routing.allocation.allocator.BalancedShardsAllocator;
import org.elasticsearch.cluster.routing.allocation.allocator.ShardsAllocator;
import org.elasticsearch.cluster.routing.allocation.command.AllocationCommands;
import org.elasticsearch.cluster.routing.allocation.command.MoveAllocationCommand;
import org.elasticsearch.cluster.routing.allocation.decider.AllocationDecider;
import org.elasticsearch.cluster.routing.allocation.decider.AllocationDeciders;
import org.elasticsearch.common.logging.LogConfigurator;
import org.elasticsearch.common.settings.ClusterSettings;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.common.transport.TransportAddress;
import org.elasticsearch.index.Index;
import org.elasticsearch.index.IndexVersion;
import org.elasticsearch.index.IndexVersions;
import org.elasticsearch.index.seqno.RetentionLease;
import org.elasticsearch.index.shard.ShardId;
import org.elasticsearch.index.store.Store;
import org.elasticsearch.indices.store.TransportNodesListShardStoreMetadata.StoreFilesMetadata;
import org.elasticsearch.repositories.IndexId;
import org.elasticsearch.snapshots.Snapshot;
import org.elasticsearch.snapshots.SnapshotShardSizeInfo;

/** Elasticsearch 8 and 9. */
final class Flavour extends Engine {
    static {
        LogConfigurator.configureESLogging();
    }

    private static final ShardRoutingRoleStrategy PLAIN_ROLES = new ShardRoutingRoleStrategy() {
        @Override
        public ShardRouting.Role newEmptyRole(int copy) {
            return ShardRouting.Role.DEFAULT;
        }

        @Override
        public ShardRouting.Role newReplicaRole() {
            return ShardRouting.Role.DEFAULT;
        }
    };

    /** The real one is in X-Pack, which the artifact lacks, so the forecasts are the simulator's. */
    private static final WriteLoadForecaster FORECASTER = (WriteLoadForecaster) Proxy.newProxyInstance(
            Flavour.class.getClassLoader(),
            new Class<?>[] {WriteLoadForecaster.class},
            (self, method, arguments) -> method.getName().equals("getForecastedWriteLoad")
                    ? ((IndexMetadata) arguments[0]).getForecastedWriteLoad()
                    : null);

    private final Desired desired = new Desired(this::inOrder);
    private ShardsAllocator allocator;

    @Override
    protected List<AllocationDecider> observers() {
        return List.of(desired.observer);
    }

    @Override
    protected AllocationService newService(Settings settings, ClusterSettings known) {
        allocator = new Parts(known).make(BalancedShardsAllocator.class, FORECASTER);
        if (ClusterModule.SHARDS_ALLOCATOR_TYPE_SETTING.get(settings).equals(ClusterModule.DESIRED_BALANCE_ALLOCATOR)) {
            allocator = desired.over(allocator);
        }
        return new AllocationService(
                deciders, gateway, allocator, () -> info, () -> SnapshotShardSizeInfo.EMPTY, PLAIN_ROLES) {
            @Override
            protected long currentNanoTime() {
                return state.request.number("now");
            }
        };
    }

    ClusterState reroute() {
        ClusterState expanded = inOrder(service.adaptAutoExpandReplicas(state.cluster));
        return desired.finish(service, service.reroute(expanded, "simulated", ActionListener.noop()));
    }

    /** A table's order of indices depends on how it was filled. A request keeps to one order, to report it. */
    private ClusterState inOrder(ClusterState cluster) {
        RoutingTable.Builder table = RoutingTable.builder();
        state.indices.keySet().forEach(name -> table.add(cluster.routingTable().index(name)));
        return ClusterState.builder(cluster).routingTable(table.build()).build();
    }

    /** The command alone: the simulator asks for the reroute that follows. Refuses by IllegalArgumentException. */
    ClusterState move(String index, int shard, String from, String to) {
        RoutingAllocation allocation = allocation();
        gateway.beforeAllocation(allocation);
        allocator.execute(
                allocation, new AllocationCommands(new MoveAllocationCommand(index, shard, from, to)), false, false);
        return allocation.immutableClone().getClusterState();
    }

    @Override
    RoutingAllocation allocation() {
        return allocation(deciders, state.cluster, info, state.request.number("now"));
    }

    static RoutingAllocation allocation(AllocationDeciders deciders, ClusterState cluster, ClusterInfo info, long now) {
        return new Parts().make(
                RoutingAllocation.class, deciders, cluster.mutableRoutingNodes(), cluster, info,
                SnapshotShardSizeInfo.EMPTY, now);
    }

    @Override
    void addTo(Map<String, Object> answer) {
        desired.describe(state, answer);
    }

    static Gateway gateway() {
        return new Gateway() {
            @Override
            public void afterPrimariesBeforeReplicas(RoutingAllocation allocation, Predicate<ShardRouting> relevant) {
                replicas.processExistingRecoveries(allocation, relevant);
            }
        };
    }

    static ClusterInfo clusterInfo(Disks disks) {
        Map<ClusterInfo.NodeAndShard, String> paths = new HashMap<>();
        disks.paths.forEach((copy, path) -> paths.put(ClusterInfo.NodeAndShard.from(copy), path));
        disks.departures.forEach((shard, nodes) ->
                nodes.forEach(node -> paths.put(new ClusterInfo.NodeAndShard(node, shard), Disks.PATH)));
        return new Parts().make(
                ClusterInfo.class, disks.usages, disks.usages, disks.sizes, Map.of(), paths, disks.reserved);
    }

    @SuppressWarnings("deprecation") // Its successor is not in 8.17.
    static DiscoveryNode node(Fields node, TransportAddress address) {
        String id = node.text("id");
        VersionInformation versions =
                new VersionInformation(version(node), IndexVersions.MINIMUM_COMPATIBLE, IndexVersion.current());
        DiscoveryNodeRole role =
                node.flag("frozen_only") ? DiscoveryNodeRole.DATA_FROZEN_NODE_ROLE : DiscoveryNodeRole.DATA_ROLE;
        return new DiscoveryNode(
                node.text("name"), id, id, node.text("host"), node.text("address"), address, node.textMap("labels"),
                Set.of(role), versions);
    }

    static int indexVersion() {
        return IndexVersion.current().id();
    }

    static String message(UnassignedInfo info) {
        return info.message();
    }

    static void describe(UnassignedInfo info, Map<String, Object> fields) {
        fields.put("reason", info.reason().name());
        fields.put("delayed", info.delayed());
        fields.put("failures", info.failedAllocations());
    }

    static ShardRouting unassigned(ShardId shard, boolean primary, RecoverySource source, UnassignedInfo info) {
        return ShardRouting.newUnassigned(shard, primary, source, info, ShardRouting.Role.DEFAULT);
    }

    static ShardRouting started(ShardRouting copy, Fields fields) {
        return copy.moveToStarted(ShardRouting.UNAVAILABLE_EXPECTED_SHARD_SIZE)
                .updateRelocationFailure(new RelocationFailureInfo(fields.count("failures")));
    }

    static StoreFilesMetadata store(ShardRouting copy, Store.MetadataSnapshot commit, List<RetentionLease> leases) {
        return new StoreFilesMetadata(commit, leases);
    }

    static RoutingTable.Builder tableBuilder(RoutingTable table) {
        return RoutingTable.builder(PLAIN_ROLES, table);
    }

    static IndexMetadata.Builder complete(IndexMetadata.Builder index, Fields fields) {
        return index.indexWriteLoadForecast(fields.real("write_load"))
                .shardSizeInBytesForecast(fields.number("size_forecast") > 0 ? fields.number("size_forecast") : null);
    }

    /** The reconciler asks only whether an index is in a stream and takes its writes, so each gets its own stream. */
    static void addStreams(Metadata.Builder metadata, State state) {
        state.indices.forEach((name, fields) -> {
            if (fields.flag("rolls_over")) {
                List<Index> members = new ArrayList<>(List.of(metadata.get(name).getIndex()));
                if (fields.flag("rolled")) {
                    members.add(new Index("after " + name, "newer"));
                }
                metadata.put(DataStream.builder("stream of " + name, members).build());
            }
        });
    }

    static SnapshotsInProgress.Entry snapshot(
            Snapshot name, Map<String, IndexId> indices, Map<ShardId, SnapshotsInProgress.ShardSnapshotStatus> shards) {
        return SnapshotsInProgress.startedEntry(
                name, false, true, indices, List.of(), 0, 0, shards, Map.of(), IndexVersion.current(), List.of());
    }
}
