import org.elasticsearch.cluster.routing.allocation.allocator.DesiredBalanceComputer;
import org.elasticsearch.cluster.routing.allocation.allocator.ShardsAllocator;
import org.elasticsearch.common.settings.ClusterSettings;
import org.elasticsearch.threadpool.ThreadPool;

/** Elasticsearch 8.17 to 9.1. */
abstract class Computation extends DesiredBalanceComputer {
    Computation(ClusterSettings known, ThreadPool clock, ShardsAllocator balancer) {
        super(known, clock, balancer);
    }
}
