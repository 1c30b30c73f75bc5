import java.util.function.Supplier;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.cluster.node.DiscoveryNode;
import org.elasticsearch.cluster.routing.RoutingNode;
import org.elasticsearch.cluster.routing.ShardRouting;
import org.elasticsearch.cluster.routing.allocation.RoutingAllocation;
import org.elasticsearch.cluster.routing.allocation.decider.AllocationDecider;
import org.elasticsearch.cluster.routing.allocation.decider.Decision;

/** Upstream's decider of data tiers is in X-Pack, which the artifact lacks. This repeats the simulator's verdict. */
final class Tiers extends AllocationDecider {
    private static final Decision WRONG_TIER =
            Decision.single(Decision.Type.NO, "data_tier", "the node is not in the index's tier");

    private final Supplier<State> state;

    Tiers(Supplier<State> state) {
        this.state = state;
    }

    private Decision verdict(String index, DiscoveryNode node) {
        return state.get().indices.get(index).object("off_tier").has(node.getName()) ? WRONG_TIER : Decision.ALWAYS;
    }

    @Override
    public Decision canAllocate(ShardRouting copy, RoutingNode node, RoutingAllocation allocation) {
        return verdict(copy.getIndexName(), node.node());
    }

    @Override
    public Decision canAllocate(IndexMetadata index, RoutingNode node, RoutingAllocation allocation) {
        return verdict(index.getIndex().getName(), node.node());
    }

    @Override
    public Decision shouldAutoExpandToNode(IndexMetadata index, DiscoveryNode node, RoutingAllocation allocation) {
        return verdict(index.getIndex().getName(), node);
    }

    /** Overrides in version 7. */
    public Decision canRemain(ShardRouting copy, RoutingNode node, RoutingAllocation allocation) {
        return canAllocate(copy, node, allocation);
    }

    /** Overrides from version 8. */
    public Decision canRemain(IndexMetadata index, ShardRouting copy, RoutingNode node, RoutingAllocation allocation) {
        return canAllocate(copy, node, allocation);
    }
}
