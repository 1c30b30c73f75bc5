import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.elasticsearch.Version;
import org.elasticsearch.cluster.ClusterInfo;
import org.elasticsearch.cluster.SnapshotsInProgress;
import org.elasticsearch.cluster.metadata.Metadata;
import org.elasticsearch.cluster.routing.ShardRouting;
import org.elasticsearch.cluster.routing.allocation.RoutingAllocation;
import org.elasticsearch.common.collect.ImmutableOpenMap;
import org.elasticsearch.index.seqno.RetentionLease;
import org.elasticsearch.index.shard.ShardId;
import org.elasticsearch.index.store.Store;
import org.elasticsearch.indices.store.TransportNodesListShardStoreMetadata.StoreFilesMetadata;
import org.elasticsearch.repositories.IndexId;
import org.elasticsearch.snapshots.Snapshot;

/** Elasticsearch 7.17. */
final class Flavour extends Classic {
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

    static StoreFilesMetadata store(ShardRouting copy, Store.MetadataSnapshot commit, List<RetentionLease> leases) {
        return new StoreFilesMetadata(copy.shardId(), commit, leases);
    }

    /** Its allocator makes nothing of data streams. */
    static void addStreams(Metadata.Builder metadata, State state) {}

    static SnapshotsInProgress.Entry snapshot(
            Snapshot name, Map<String, IndexId> indices, Map<ShardId, SnapshotsInProgress.ShardSnapshotStatus> shards) {
        return SnapshotsInProgress.startedEntry(
                name, false, true, indices, List.of(), 0, 0, open(shards), Map.of(), Version.CURRENT, List.of());
    }
}
