import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.opensearch.cluster.node.DiscoveryNode;
import org.opensearch.cluster.routing.ShardRouting;
import org.opensearch.cluster.routing.allocation.RoutingAllocation;
import org.opensearch.core.index.shard.ShardId;
import org.opensearch.index.seqno.ReplicationTracker;
import org.opensearch.index.seqno.RetentionLease;
import org.opensearch.index.store.StoreFileMetadata;

/** What the nodes would say of their files of one shard, and the leases that its primary holds. */
final class Stores {
    private static final long LAST_OPERATION = Long.MAX_VALUE / 2;

    final Map<DiscoveryNode, Map<String, StoreFileMetadata>> files = new LinkedHashMap<>();
    final List<RetentionLease> leases = new ArrayList<>();

    Stores(State state, ShardId shard, RoutingAllocation allocation) {
        Map<String, StoreFileMetadata> primaryFiles = new HashMap<>(file("primary", 1));
        List<Fields> stores = state.shards.get(shard).objects("stores");
        for (Fields store : stores) {
            DiscoveryNode node = allocation.nodes().get(state.nodes.idOf(store.text("node")));
            // Equal stores are told apart by a random id upstream. Here the first listed matches a byte more.
            Map<String, StoreFileMetadata> own = file(node.getId(), stores.size() - files.size());
            files.put(node, own);
            if (store.flag("same_files") || store.flag("leased")) {
                primaryFiles.putAll(own);
            }
            if (store.flag("leased")) {
                lease(node.getId(), store.number("missed"));
            }
        }
        ShardRouting primary = allocation.routingNodes().activePrimary(shard);
        if (primary != null) {
            files.put(allocation.nodes().get(primary.currentNodeId()), primaryFiles);
            lease(primary.currentNodeId(), 0);
        }
    }

    private static Map<String, StoreFileMetadata> file(String name, long bytes) {
        return Map.of(name, Product.file(name, bytes));
    }

    private void lease(String node, long missed) {
        leases.add(new RetentionLease(
                ReplicationTracker.getPeerRecoveryRetentionLeaseId(node),
                LAST_OPERATION - missed,
                0,
                ReplicationTracker.PEER_RECOVERY_RETENTION_LEASE_SOURCE));
    }
}
