import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.opensearch.cluster.ClusterInfo;
import org.opensearch.cluster.DiskUsage;
import org.opensearch.cluster.routing.ShardRouting;
import org.opensearch.core.index.shard.ShardId;

/** The simulator's last look at the disks, as the parts of a ClusterInfo. */
final class Disks {
    static final String PATH = "data";

    final Map<String, DiskUsage> usages = new HashMap<>();
    final Map<String, Long> sizes = new HashMap<>();
    final Map<ShardRouting, String> paths = new HashMap<>();
    /** The ids of the nodes on which it saw a copy that has since gone. */
    final Map<ShardId, List<String>> departures = new HashMap<>();
    final Map<ClusterInfo.NodeAndPath, ClusterInfo.ReservedSpace> reserved = new HashMap<>();

    Disks(State state) {
        Map<String, ClusterInfo.ReservedSpace.Builder> reservations = new HashMap<>();
        for (Fields node : state.request.objects("nodes")) {
            if (node.has("disk")) {
                Fields disk = node.object("disk");
                String id = node.text("id");
                usages.put(id, new DiskUsage(id, node.text("name"), PATH, disk.number("total"), disk.number("free")));
                // The simulator keeps only each node's sum, and the decider reads no more than that.
                reservations.put(
                        id,
                        new ClusterInfo.ReservedSpace.Builder().add(new ShardId("_", "_", 0), disk.number("reserved")));
            }
        }
        for (ShardRouting copy : state.seen) {
            paths.put(copy, PATH);
            if (copy.initializing() || state.reserved.contains(copy)) {
                reservations.get(copy.currentNodeId()).add(copy.shardId(), 0);
            }
        }
        reservations.forEach((id, space) -> reserved.put(new ClusterInfo.NodeAndPath(id, PATH), space.build()));
        state.shards.forEach((shard, fields) -> {
            departures.put(shard, fields.texts("departed").stream().map(state.nodes::idOf).toList());
            addSize(shard + "[p]", fields.number("primary_bytes"));
            addSize(shard + "[r]", fields.number("replica_bytes"));
        });
    }

    private void addSize(String key, long bytes) {
        if (bytes > 0) {
            sizes.put(key, bytes);
        }
    }
}
