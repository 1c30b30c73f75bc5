import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.ClusterStateListener;
import org.elasticsearch.cluster.ClusterStateTaskExecutor;
import org.elasticsearch.cluster.ClusterStateTaskListener;
import org.elasticsearch.cluster.routing.RoutingNode;
import org.elasticsearch.cluster.routing.ShardRouting;
import org.elasticsearch.cluster.routing.allocation.AllocationService;
import org.elasticsearch.cluster.routing.allocation.RoutingAllocation;
import org.elasticsearch.cluster.routing.allocation.ShardAllocationDecision;
import org.elasticsearch.cluster.routing.allocation.WriteLoadForecaster;
import org.elasticsearch.cluster.routing.allocation.allocator.DesiredBalance;
import org.elasticsearch.cluster.routing.allocation.allocator.DesiredBalanceInput;
import org.elasticsearch.cluster.routing.allocation.allocator.DesiredBalanceShardsAllocator;
import org.elasticsearch.cluster.routing.allocation.allocator.ShardAssignment;
import org.elasticsearch.cluster.routing.allocation.allocator.ShardsAllocator;
import org.elasticsearch.cluster.routing.allocation.command.MoveAllocationCommand;
import org.elasticsearch.cluster.routing.allocation.decider.AllocationDecider;
import org.elasticsearch.cluster.routing.allocation.decider.Decision;
import org.elasticsearch.cluster.service.ClusterApplierService;
import org.elasticsearch.cluster.service.ClusterService;
import org.elasticsearch.cluster.service.MasterServiceTaskQueue;
import org.elasticsearch.common.Priority;
import org.elasticsearch.common.settings.ClusterSettings;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.index.shard.ShardId;
import org.elasticsearch.threadpool.ThreadPool;

/**
 * The real desired-balance allocator, without threads: the computation that a reroute starts is run to its end after
 * that reroute, and the reconciliation that it asks for follows at once.
 */
final class Desired {
    /** Upstream has no limit. This one is the native model's. */
    private static final long LEAST_ROUNDS = 1000;

    private static final long ROUNDS_PER_COPY = 10;

    private final UnaryOperator<ClusterState> inOrder;
    private final Queue<Runnable> background = new ArrayDeque<>();
    private final ClusterSettings known = ClusterSettings.createBuiltInClusterSettings();
    private final Clock clock = new Clock();
    private final Set<ShardId> asked = new LinkedHashSet<>();
    private final DesiredBalanceShardsAllocator allocator = new Parts(known, WriteLoadForecaster.DEFAULT)
            .make(DesiredBalanceShardsAllocator.class, new Delegate(), clock, new Master(), new Computer());
    private ShardsAllocator balancer;
    private RuntimeException failure;

    /** Has no opinion, and notes the order in which the computation comes to the shards. */
    final AllocationDecider observer = new AllocationDecider() {
        @Override
        public Decision canAllocate(ShardRouting copy, RoutingNode node, RoutingAllocation allocation) {
            if (allocation.isSimulating() && copy.started()) {
                asked.add(copy.shardId());
            }
            return Decision.ALWAYS;
        }
    };

    Desired(UnaryOperator<ClusterState> inOrder) {
        this.inOrder = inOrder;
    }

    /** The same allocator each time, as it holds the last result. */
    ShardsAllocator over(ShardsAllocator newBalancer) {
        balancer = newBalancer;
        return allocator;
    }

    ClusterState finish(AllocationService service, ClusterState cluster) {
        if (background.isEmpty()) {
            return cluster;
        }
        while (!background.isEmpty()) {
            background.remove().run();
        }
        if (failure != null) {
            throw failure;
        }
        return service.executeWithRoutingAllocation(inOrder.apply(cluster), "computed", this::reconcile);
    }

    void describe(State state, Map<String, Object> answer) {
        answer.put("shard_order", asked.stream().map(shard -> state.shards.get(shard).count("id")).toList());
        asked.clear();
        List<Object> result = new ArrayList<>();
        state.shards.forEach((shard, fields) -> {
            ShardAssignment wanted = allocator.getDesiredBalance().getAssignment(shard);
            if (wanted != null) {
                List<String> nodes = wanted.nodeIds().stream().map(state.nodes::nameOf).toList();
                result.add(Map.of("shard", fields.count("id"), "nodes", nodes));
            }
        });
        answer.put("desired", result);
    }

    private void reconcile(RoutingAllocation allocation) {
        try {
            Method reconcile = DesiredBalanceShardsAllocator.class.getDeclaredMethod(
                    "reconcile", DesiredBalance.class, RoutingAllocation.class);
            reconcile.setAccessible(true);
            reconcile.invoke(allocator, allocator.getDesiredBalance(), allocation);
        } catch (ReflectiveOperationException thrown) {
            throw thrown.getCause() instanceof RuntimeException own ? own : new IllegalStateException(thrown);
        }
    }

    private final class Computer extends Computation {
        private long roundsLeft;

        Computer() {
            super(known, clock, new Delegate());
        }

        @Override
        public DesiredBalance compute(
                DesiredBalance last,
                DesiredBalanceInput input,
                Queue<List<MoveAllocationCommand>> moves,
                Predicate<DesiredBalanceInput> isFresh) {
            RoutingAllocation given = input.routingAllocation();
            RoutingAllocation ordered = Flavour.allocation(
                    given.deciders(),
                    inOrder.apply(given.getClusterState()),
                    given.clusterInfo(),
                    given.getCurrentNanoTime());
            roundsLeft = LEAST_ROUNDS + ROUNDS_PER_COPY * given.metadata().getTotalNumberOfShards();
            try {
                return super.compute(
                        last,
                        new DesiredBalanceInput(input.index(), ordered, input.ignoredShards()),
                        moves,
                        unused -> --roundsLeft > 0);
            } catch (RuntimeException thrown) {
                // The caller would only log it.
                failure = thrown;
                return last;
            }
        }
    }

    private final class Delegate implements ShardsAllocator {
        @Override
        public void allocate(RoutingAllocation allocation) {
            balancer.allocate(allocation);
        }

        /** Overrides up to 9.2. */
        public ShardAllocationDecision decideShardAllocation(ShardRouting copy, RoutingAllocation allocation) {
            throw new UnsupportedOperationException("the bridge asks for no explanations");
        }

        /** Overrides from 9.3. */
        public ShardAllocationDecision explainShardAllocation(ShardRouting copy, RoutingAllocation allocation) {
            return decideShardAllocation(copy, allocation);
        }
    }

    /** Its time stands still, so that no result is published early. */
    private final class Clock extends ThreadPool {
        @Override
        public long relativeTimeInMillis() {
            return 0;
        }

        @Override
        public LongSupplier relativeTimeInMillisSupplier() {
            return this::relativeTimeInMillis;
        }

        @Override
        public ExecutorService generic() {
            return new ThreadPoolExecutor(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>()) {
                @Override
                public void execute(Runnable task) {
                    background.add(task);
                }
            };
        }
    }

    /** There are no elections, and its tasks are dropped: `finish` reconciles. */
    private final class Master extends ClusterService {
        Master() {
            super(Settings.EMPTY, known, null, (ClusterApplierService) null);
        }

        @Override
        public <T extends ClusterStateTaskListener> MasterServiceTaskQueue<T> createTaskQueue(
                String name, Priority priority, ClusterStateTaskExecutor<T> executor) {
            return (source, task, timeout) -> {};
        }

        @Override
        public void addListener(ClusterStateListener listener) {}
    }
}
