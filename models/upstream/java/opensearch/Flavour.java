import java.util.Map;
import org.opensearch.cluster.ClusterInfo;

/** OpenSearch 2.19 and 3. */
final class Flavour extends Classic {
    @Override
    void addTo(Map<String, Object> answer) {}

    static Gateway gateway() {
        return new Gateway();
    }

    @SuppressWarnings("removal") // the one constructor of ClusterInfo that both versions have
    static ClusterInfo clusterInfo(Disks disks) {
        return new ClusterInfo(disks.usages, disks.usages, disks.sizes, disks.paths, disks.reserved, Map.of());
    }
}
