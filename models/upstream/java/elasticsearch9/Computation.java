import org.elasticsearch.cluster.routing.allocation.allocator.DesiredBalanceComputer;
import org.elasticsearch.cluster.routing.allocation.allocator.ShardsAllocator;
import org.elasticsearch.common.settings.ClusterSettings;
import org.elasticsearch.threadpool.ThreadPool;

/** Elasticsearch 9.2 and later. Only its debug log would ask for the explainer. */
abstract class Computation extends DesiredBalanceComputer {
    Computation(ClusterSettings known, ThreadPool clock, ShardsAllocator balancer) {
        super(known, clock, balancer, null);
    }
}
