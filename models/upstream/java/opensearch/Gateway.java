import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.opensearch.cluster.node.DiscoveryNode;
import org.opensearch.cluster.routing.ShardRouting;
import org.opensearch.cluster.routing.allocation.ExistingShardsAllocator;
import org.opensearch.cluster.routing.allocation.RoutingAllocation;
import org.opensearch.gateway.AsyncShardFetch.FetchResult;
import org.opensearch.gateway.GatewayAllocator;
import org.opensearch.gateway.PrimaryShardAllocator;
import org.opensearch.gateway.ReplicaShardAllocator;
import org.opensearch.gateway.TransportNodesGatewayStartedShardHelper.GatewayStartedShard;
import org.opensearch.gateway.TransportNodesListGatewayStartedShards.NodeGatewayStartedShards;
import org.opensearch.index.store.Store;
import org.opensearch.indices.store.TransportNodesListShardStoreMetadata.NodeStoreFilesMetadata;
import org.opensearch.indices.store.TransportNodesListShardStoreMetadataHelper.StoreFilesMetadata;

/** The real allocators of existing copies, with listings of the disks that come at once. */
final class Gateway extends GatewayAllocator {
    private State state;
    private List<String> indexOrder;

    private final PrimaryShardAllocator primaries = new PrimaryShardAllocator() {
        @Override
        protected FetchResult<NodeGatewayStartedShards> fetchData(ShardRouting copy, RoutingAllocation allocation) {
            Map<DiscoveryNode, NodeGatewayStartedShards> listing = new LinkedHashMap<>();
            for (Fields store : state.shards.get(copy.shardId()).objects("stores")) {
                DiscoveryNode node = allocation.nodes().get(state.nodes.idOf(store.text("node")));
                GatewayStartedShard found =
                        new GatewayStartedShard(State.idOnDisk(store), store.flag("was_primary"), null);
                listing.put(node, new NodeGatewayStartedShards(node, found));
            }
            return new FetchResult<>(listing, Map.of());
        }
    };

    private final ReplicaShardAllocator replicas = new ReplicaShardAllocator() {
        @Override
        protected FetchResult<NodeStoreFilesMetadata> fetchData(ShardRouting copy, RoutingAllocation allocation) {
            Stores stores = new Stores(state, copy.shardId(), allocation);
            Map<DiscoveryNode, NodeStoreFilesMetadata> listing = new LinkedHashMap<>();
            stores.files.forEach((node, files) -> {
                Store.MetadataSnapshot commit = new Store.MetadataSnapshot(files, Map.of(), 0);
                StoreFilesMetadata found = new StoreFilesMetadata(copy.shardId(), commit, stores.leases);
                listing.put(node, new NodeStoreFilesMetadata(node, found));
            });
            return new FetchResult<>(listing, Map.of());
        }

        @Override
        protected boolean hasInitiatedFetching(ShardRouting copy) {
            return true;
        }
    };

    void prepare(State next) {
        state = next;
        noteOrder(state.cluster.routingTable().indicesRouting());
    }

    List<String> indexOrder() {
        return indexOrder;
    }

    private void noteOrder(Map<String, ?> indices) {
        indexOrder = new ArrayList<>(indices.keySet());
    }

    @Override
    public void beforeAllocation(RoutingAllocation allocation) {
        // Expanding replicas makes a new table.
        noteOrder(allocation.routingTable().indicesRouting());
        state.shards.forEach((shard, fields) -> fields.texts("barred")
                .forEach(node -> allocation.addIgnoreShardForNode(shard, state.nodes.idOf(node))));
    }

    @Override
    public void afterPrimariesBeforeReplicas(RoutingAllocation allocation) {
        if (allocation.routingNodes().hasInactiveShards()) {
            replicas.processExistingRecoveries(allocation);
        }
    }

    @Override
    public void allocateUnassigned(
            ShardRouting copy,
            RoutingAllocation allocation,
            ExistingShardsAllocator.UnassignedAllocationHandler handler) {
        innerAllocatedUnassigned(allocation, primaries, replicas, copy, handler);
    }
}
