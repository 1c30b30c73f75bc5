import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.routing.ShardRouting;
import org.opensearch.cluster.routing.allocation.RoutingAllocation;
import org.opensearch.cluster.routing.allocation.decider.Decision;

/** The routing table after upstream's decisions, and the orders in which it went through nodes and indices. */
final class Answer {
    private final Flavour flavour;
    private final State state;
    private RoutingAllocation before;

    Answer(Flavour flavour, State state) {
        this.flavour = flavour;
        this.state = state;
    }

    Map<String, Object> describe(ClusterState after, String refusal) {
        List<Object> copies = new ArrayList<>();
        Map<String, Object> replicas = new LinkedHashMap<>();
        for (String name : state.indices.keySet()) {
            replicas.put(name, after.routingTable().index(name).shard(0).size() - 1);
            after.routingTable().allShards(name).forEach(copy -> copies.add(describe(copy)));
        }
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("copies", copies);
        answer.put("replicas", replicas);
        answer.put("node_order", state.nodes.order);
        answer.put("index_order", flavour.indexOrder());
        flavour.addTo(answer);
        if (refusal != null) {
            answer.put("refusal", state.nodes.withNames(refusal));
        }
        return answer;
    }

    private Map<String, Object> describe(ShardRouting copy) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("shard", state.shards.get(copy.shardId()).count("id"));
        fields.put("entry", state.entryOf(copy));
        fields.put("primary", copy.primary());
        fields.put("state", copy.state().name());
        fields.put("node", state.nodes.nameOf(copy.currentNodeId()));
        if (copy.unassignedInfo() != null) {
            Flavour.describe(copy.unassignedInfo(), fields);
        }
        if (copy.relocating()) {
            fields.put("target", state.nodes.nameOf(copy.relocatingNodeId()));
            fields.put("why", whyItLeaves(copy));
        }
        return fields;
    }

    /** What a decider had against the copy's node when the request came; null if none had anything. */
    private String whyItLeaves(ShardRouting moving) {
        if (!state.request.flag("reasons")) {
            return null;
        }
        if (before == null) {
            before = flavour.allocation();
            before.debugDecision(true);
        }
        ShardRouting copy = before.routingNodes().node(moving.currentNodeId()).getByShardId(moving.shardId());
        if (copy == null || !copy.started()) {
            return null;
        }
        Decision verdict = before.deciders().canRemain(copy, before.routingNodes().node(copy.currentNodeId()), before);
        for (Decision part : verdict.getDecisions()) {
            if (part.type() == Decision.Type.NO) {
                return part.label() + ": " + state.nodes.withNames(part.getExplanation());
            }
        }
        return null;
    }
}
