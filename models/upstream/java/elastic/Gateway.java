import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.elasticsearch.cluster.node.DiscoveryNode;
import org.elasticsearch.cluster.routing.RoutingTable;
import org.elasticsearch.cluster.routing.ShardRouting;
import org.elasticsearch.cluster.routing.allocation.RoutingAllocation;
import org.elasticsearch.gateway.AsyncShardFetch.FetchResult;
import org.elasticsearch.gateway.GatewayAllocator;
import org.elasticsearch.gateway.PrimaryShardAllocator;
import org.elasticsearch.gateway.ReplicaShardAllocator;
import org.elasticsearch.gateway.TransportNodesListGatewayStartedShards.NodeGatewayStartedShards;
import org.elasticsearch.index.store.Store;
import org.elasticsearch.indices.store.TransportNodesListShardStoreMetadata.NodeStoreFilesMetadata;

/** The real allocators of existing copies, with listings that come at once. Each version adds the step between them. */
abstract class Gateway extends GatewayAllocator {
    /** That the last allocation saw. Expanding replicas makes a new one. */
    RoutingTable table;

    private State state;
    private boolean barsHold;

    private final PrimaryShardAllocator primaries = new PrimaryShardAllocator() {
        @Override
        protected FetchResult<NodeGatewayStartedShards> fetchData(ShardRouting copy, RoutingAllocation allocation) {
            Map<DiscoveryNode, NodeGatewayStartedShards> listing = new LinkedHashMap<>();
            for (Fields store : state.shards.get(copy.shardId()).objects("stores")) {
                DiscoveryNode node = allocation.nodes().get(state.nodes.idOf(store.text("node")));
                listing.put(node, new NodeGatewayStartedShards(node, State.idOnDisk(store), store.flag("was_primary")));
            }
            return new FetchResult<>(copy.shardId(), listing, Set.of());
        }
    };

    protected final ReplicaShardAllocator replicas = new ReplicaShardAllocator() {
        @Override
        protected FetchResult<NodeStoreFilesMetadata> fetchData(ShardRouting copy, RoutingAllocation allocation) {
            Stores stores = new Stores(state, copy.shardId(), allocation);
            Map<DiscoveryNode, NodeStoreFilesMetadata> listing = new LinkedHashMap<>();
            stores.files.forEach((node, files) -> {
                Store.MetadataSnapshot commit = new Store.MetadataSnapshot(files, Map.of(), 0);
                listing.put(node, new NodeStoreFilesMetadata(node, Flavour.store(copy, commit, stores.leases)));
            });
            return new FetchResult<>(copy.shardId(), listing, Set.of());
        }

        @Override
        protected boolean hasInitiatedFetching(ShardRouting copy) {
            return true;
        }
    };

    void prepare(State next) {
        state = next;
        table = state.cluster.routingTable();
        barsHold = true;
    }

    List<String> indexOrder() {
        List<String> names = new ArrayList<>();
        table.forEach(index -> names.add(index.getIndex().getName()));
        return names;
    }

    /** A bar lasts for one allocation, and the desired balance makes two. */
    @Override
    public void beforeAllocation(RoutingAllocation allocation) {
        table = allocation.routingTable();
        if (barsHold) {
            state.shards.forEach((shard, fields) -> fields.texts("barred")
                    .forEach(node -> allocation.addIgnoreShardForNode(shard, state.nodes.idOf(node))));
        }
        barsHold = false;
    }

    @Override
    public void allocateUnassigned(
            ShardRouting copy, RoutingAllocation allocation, UnassignedAllocationHandler handler) {
        innerAllocatedUnassigned(allocation, primaries, replicas, copy, handler);
    }
}
