import java.util.function.Supplier;
import org.opensearch.cluster.routing.RoutingNode;
import org.opensearch.cluster.routing.ShardRouting;
import org.opensearch.cluster.routing.allocation.RoutingAllocation;
import org.opensearch.cluster.routing.allocation.decider.AllocationDecider;
import org.opensearch.cluster.routing.allocation.decider.Decision;

/**
 * The one decider of our own, with no opinion from time 0 on. Before it, an index whose placement the scenario gives
 * stays put, and nothing is rebalanced until all indices are made.
 */
final class WarmUp extends AllocationDecider {
    private final Supplier<State> state;

    WarmUp(Supplier<State> state) {
        this.state = state;
    }

    @Override
    public Decision canAllocate(ShardRouting copy, RoutingNode node, RoutingAllocation allocation) {
        return state.get().indices.get(copy.getIndexName()).flag("frozen") ? Decision.NO : Decision.ALWAYS;
    }

    /** Overrides in Elasticsearch, which tries harder to empty a node that is being replaced. */
    public Decision canForceAllocateDuringReplace(ShardRouting copy, RoutingNode node, RoutingAllocation allocation) {
        return canAllocate(copy, node, allocation);
    }

    @Override
    public Decision canRebalance(RoutingAllocation allocation) {
        return state.get().request.flag("placing") ? Decision.NO : Decision.ALWAYS;
    }
}
