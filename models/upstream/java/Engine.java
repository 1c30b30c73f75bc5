import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.opensearch.Version;
import org.opensearch.cluster.ClusterInfo;
import org.opensearch.cluster.ClusterModule;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.routing.allocation.AllocationService;
import org.opensearch.cluster.routing.allocation.RoutingAllocation;
import org.opensearch.cluster.routing.allocation.decider.AllocationDecider;
import org.opensearch.cluster.routing.allocation.decider.AllocationDeciders;
import org.opensearch.common.settings.ClusterSettings;
import org.opensearch.common.settings.Settings;

/** Upstream's allocation service, for one run. Each system completes it as the class Flavour. */
abstract class Engine {
    private static final int ONE_MINOR_VERSION = 10_000;

    protected final Gateway gateway = Flavour.gateway();
    protected State state;
    protected ClusterInfo info;
    protected AllocationDeciders deciders;
    protected AllocationService service;

    /** Makes the service anew, once the deciders have been. */
    protected abstract AllocationService newService(Settings settings, ClusterSettings known);

    /** Deciders to be asked before upstream's. */
    protected List<AllocationDecider> observers() {
        return List.of();
    }

    void prepare(State next) {
        if (state == null || !state.settings.equals(next.settings)) {
            ClusterSettings known = new ClusterSettings(next.settings, ClusterSettings.BUILT_IN_CLUSTER_SETTINGS);
            List<AllocationDecider> all = new ArrayList<>(observers());
            all.addAll(ClusterModule.createAllocationDeciders(next.settings, known, List.of()));
            all.addAll(Product.missingDeciders(() -> state));
            all.add(new WarmUp(() -> state));
            deciders = new AllocationDeciders(all);
            service = newService(next.settings, known);
        }
        state = next;
        info = Flavour.clusterInfo(new Disks(state));
        gateway.prepare(state);
    }

    ClusterState dropDeadNodes() {
        return service.disassociateDeadNodes(state.cluster, false, "simulated");
    }

    List<String> indexOrder() {
        return gateway.indexOrder();
    }

    /** Adds the fields that only this system has. */
    abstract void addTo(Map<String, Object> answer);

    /** A fresh one on the state of the request. */
    abstract RoutingAllocation allocation();

    static Version version(Fields node) {
        return Version.fromId(Version.CURRENT.id - ONE_MINOR_VERSION * node.count("versions_behind"));
    }
}
