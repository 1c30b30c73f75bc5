import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.opensearch.cluster.ClusterName;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.node.DiscoveryNodes;
import org.opensearch.common.network.InetAddresses;
import org.opensearch.common.settings.Settings;
import org.opensearch.core.common.transport.TransportAddress;

/** The data nodes of a request. The protocol knows them by name, and upstream by id. */
final class Nodes {
    final DiscoveryNodes members;
    /** Names in the order of upstream's hash table, with a node that is leaving. */
    final List<String> order = new ArrayList<>();

    private final Map<String, String> ids = new HashMap<>();
    private final Map<String, String> names = new HashMap<>();

    Nodes(Fields request) {
        DiscoveryNodes.Builder builder = DiscoveryNodes.builder();
        for (Fields node : request.objects("nodes")) {
            ids.put(node.text("name"), node.text("id"));
            names.put(node.text("id"), node.text("name"));
            if (node.flag("present")) {
                builder.add(Flavour.node(node, address(node.text("address"), ids.size())));
            }
        }
        DiscoveryNodes all = repeatable(builder.build());
        ClusterState.builder(ClusterName.DEFAULT)
                .nodes(all)
                .build()
                .getRoutingNodes()
                .forEach(node -> order.add(nameOf(node.nodeId())));
        members = request.has("left")
                ? repeatable(DiscoveryNodes.builder(all).remove(idOf(request.text("left"))).build())
                : all;
    }

    /** Elasticsearch 8 and 9 keep the data nodes in a kind of map whose order each process draws from the clock. */
    private static DiscoveryNodes repeatable(DiscoveryNodes nodes) {
        try {
            Field field = DiscoveryNodes.class.getDeclaredField("dataNodes");
            field.setAccessible(true);
            if (field.get(nodes).getClass().getName().startsWith("java.util.ImmutableCollections")) {
                field.set(nodes, new TreeMap<>((Map<?, ?>) field.get(nodes)));
            }
            return nodes;
        } catch (ReflectiveOperationException thrown) {
            throw new IllegalStateException("the bridge cannot order this version's nodes", thrown);
        }
    }

    /** Only filters read it. Upstream wants no two alike. */
    private static TransportAddress address(String text, int ordinal) {
        return new TransportAddress(
                InetAddresses.isInetAddress(text) ? InetAddresses.forString(text) : TransportAddress.META_ADDRESS,
                ordinal);
    }

    String idOf(String name) {
        return ids.getOrDefault(name, name);
    }

    String nameOf(String id) {
        return names.get(id);
    }

    String withNames(String text) {
        String named = text;
        for (Map.Entry<String, String> node : names.entrySet()) {
            named = named.replace(node.getKey(), node.getValue());
        }
        return named;
    }

    /** Leaves out the model's own parameters. In a scenario, a filter on `_id` gives names. */
    Settings.Builder settings(Map<String, String> texts) {
        Settings.Builder settings = Settings.builder();
        texts.forEach((key, text) -> {
            if (key.endsWith("._id")) {
                settings.put(key, Arrays.stream(text.split(",")).map(this::idOf).collect(Collectors.joining(",")));
            } else if (!key.startsWith("model.")) {
                settings.put(key, text);
            }
        });
        return settings;
    }
}
