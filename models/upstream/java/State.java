import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.opensearch.cluster.ClusterName;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.metadata.IndexMetadata;
import org.opensearch.cluster.metadata.Metadata;
import org.opensearch.cluster.routing.IndexRoutingTable;
import org.opensearch.cluster.routing.RecoverySource;
import org.opensearch.cluster.routing.RoutingTable;
import org.opensearch.cluster.routing.ShardRouting;
import org.opensearch.cluster.routing.UnassignedInfo;
import org.opensearch.common.settings.Settings;
import org.opensearch.core.index.Index;
import org.opensearch.core.index.shard.ShardId;

/** A request as upstream's cluster state. */
final class State {
    /** Starts the message of a copy's UnassignedInfo, which follows it onto a node. The entry's number comes next. */
    private static final String ENTRY_TAG = "entry ";

    private static final String RESIZE_SOURCE = "index.resize.source.name";

    final Fields request;
    final Nodes nodes;
    final Settings settings;
    final ClusterState cluster;
    final Map<String, Fields> indices = new LinkedHashMap<>();
    final Map<ShardId, Fields> shards = new LinkedHashMap<>();
    /** The copies that the last look at the disks saw where they are now. */
    final List<ShardRouting> seen = new ArrayList<>();
    /** Those of them that it saw recovering. */
    final List<ShardRouting> reserved = new ArrayList<>();

    private final Map<String, Integer> entryOfAllocation = new HashMap<>();

    State(Fields request) {
        this.request = request;
        nodes = new Nodes(request);
        settings = nodes.settings(request.textMap("settings")).build();
        request.objects("indices").forEach(index -> indices.put(index.text("name"), index));
        Metadata.Builder metadata = Metadata.builder().persistentSettings(settings);
        RoutingTable.Builder table = RoutingTable.builder();
        indices.values().forEach(index -> addIndex(index, metadata, table));
        cluster = Product.complete(
                ClusterState.builder(ClusterName.DEFAULT)
                        .nodes(nodes.members)
                        .metadata(metadata)
                        .routingTable(table.build())
                        .build(),
                this);
    }

    /** The simulator's number for the copy, or null if upstream has made it anew. */
    Integer entryOf(ShardRouting copy) {
        String message = copy.unassignedInfo() == null ? null : Flavour.message(copy.unassignedInfo());
        if (message != null && message.startsWith(ENTRY_TAG)) {
            return Integer.valueOf(message.substring(ENTRY_TAG.length()));
        }
        return copy.unassigned() ? null : entryOfAllocation.get(copy.allocationId().getId());
    }

    /** The allocation id of a copy that lies unused on a disk. */
    static String idOnDisk(Fields store) {
        return "on " + store.text("node");
    }

    private void addIndex(Fields fields, Metadata.Builder metadata, RoutingTable.Builder table) {
        Index index = new Index(fields.text("name"), uuid(fields));
        List<Fields> list = fields.objects("shards");
        IndexMetadata.Builder described = IndexMetadata.builder(index.getName())
                .settings(indexSettings(fields))
                .numberOfShards(list.size())
                .numberOfReplicas(fields.count("replicas"))
                .setRoutingNumShards(routingShards(index.getName(), list.size()));
        IndexRoutingTable.Builder routing = IndexRoutingTable.builder(index);
        for (int number = 0; number < list.size(); number++) {
            ShardId shard = new ShardId(index, number);
            shards.put(shard, list.get(number));
            described.putInSyncAllocationIds(number, addCopies(shard, routing));
        }
        metadata.put(Flavour.complete(described, fields).build(), false);
        table.add(routing);
    }

    private static String uuid(Fields index) {
        return "index-" + index.number("ordinal");
    }

    private Settings.Builder indexSettings(Fields index) {
        Settings.Builder own = nodes.settings(index.textMap("settings"))
                .put(IndexMetadata.SETTING_VERSION_CREATED, Flavour.indexVersion())
                .put(IndexMetadata.SETTING_INDEX_UUID, uuid(index))
                .put(IndexMetadata.SETTING_CREATION_DATE, index.number("ordinal"));
        if (index.flag("frozen")) {
            own.remove(IndexMetadata.SETTING_AUTO_EXPAND_REPLICAS);
        }
        String source = own.get(RESIZE_SOURCE);
        if (source != null) {
            own.put("index.resize.source.uuid", indices.containsKey(source) ? uuid(indices.get(source)) : "gone");
        }
        return own;
    }

    /** Enough for every split of the index. */
    private int routingShards(String name, int own) {
        int count = own;
        for (Fields other : indices.values()) {
            int wanted = name.equals(other.object("settings").text(RESIZE_SOURCE))
                    ? other.objects("shards").size()
                    : 1;
            count *= count % wanted == 0 ? 1 : wanted;
        }
        return count;
    }

    /** Lists them as a reroute leaves them: by node, and the unassigned last. Returns the ids that are in sync. */
    private Set<String> addCopies(ShardId shard, IndexRoutingTable.Builder routing) {
        Set<String> inSync = new HashSet<>();
        List<Fields> copies = shards.get(shard).objects("copies");
        copies.sort(Comparator.comparing(
                copy -> copy.has("node") ? nodes.order.indexOf(copy.text("node")) : Integer.MAX_VALUE));
        for (Fields fields : copies) {
            ShardRouting copy = copy(shard, fields);
            routing.addShard(copy);
            if (copy.active() || (copy.primary() && copy.initializing() && !fields.flag("empty"))) {
                inSync.add(copy.allocationId().getId());
            }
        }
        for (Fields store : shards.get(shard).objects("stores")) {
            if (store.flag("in_sync")) {
                inSync.add(idOnDisk(store));
            }
        }
        return inSync;
    }

    private RecoverySource source(ShardId shard, Fields copy) {
        if (!copy.flag("primary")) {
            return RecoverySource.PeerRecoverySource.INSTANCE;
        }
        if (!copy.flag("empty")) {
            return RecoverySource.ExistingStoreRecoverySource.INSTANCE;
        }
        return indices.get(shard.getIndexName()).object("settings").has(RESIZE_SOURCE)
                ? RecoverySource.LocalShardsRecoverySource.INSTANCE
                : RecoverySource.EmptyStoreRecoverySource.INSTANCE;
    }

    private ShardRouting copy(ShardId shard, Fields fields) {
        String tag = ENTRY_TAG + fields.count("entry");
        UnassignedInfo.Reason reason =
                UnassignedInfo.Reason.valueOf(fields.has("reason") ? fields.text("reason") : "INDEX_CREATED");
        ShardRouting copy = Flavour.unassigned(
                shard, fields.flag("primary"), source(shard, fields), Product.info(reason, tag, fields, nodes));
        if (!fields.has("node")) {
            return copy;
        }
        long size = shards.get(shard).number(copy.primary() ? "primary_bytes" : "replica_bytes");
        long bytes = size > 0 ? size : ShardRouting.UNAVAILABLE_EXPECTED_SHARD_SIZE;
        copy = copy.initialize(nodes.idOf(fields.text("node")), tag, bytes);
        if (!fields.text("state").equals("INITIALIZING")) {
            copy = Flavour.started(copy, fields);
        }
        note(copy, fields);
        if (fields.has("target")) {
            copy = copy.relocate(nodes.idOf(fields.object("target").text("node")), bytes);
            note(copy.getTargetRelocatingShard(), fields.object("target"));
        }
        return copy;
    }

    private void note(ShardRouting copy, Fields fields) {
        entryOfAllocation.put(copy.allocationId().getId(), fields.count("entry"));
        if (fields.flag("seen")) {
            seen.add(copy);
        }
        if (fields.flag("reserved")) {
            reserved.add(copy);
        }
    }
}
