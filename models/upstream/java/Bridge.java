import com.carrotsearch.randomizedtesting.RandomizedContext;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.metadata.Metadata;

/**
 * Answers each line of standard input with a line on standard output, until the input ends. protocol.md has the
 * fields. The files of this folder serve every system; what differs is in the classes Product and Flavour of
 * the subfolders.
 */
final class Bridge {
    private static final int FRAMES_SHOWN = 8;
    private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

    private Bridge() {}

    public static void main(String[] arguments) throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Flavour flavour = null;
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            Fields request = new Fields(Product.parse(line));
            if (request.flag("first")) {
                RandomizedContext.current().restart(request.number("seed"), request.flag("shuffles"));
                flavour = new Flavour();
            }
            String answer = Product.print(answerOrFault(flavour, request));
            answers.writeBytes((answer + "\n").getBytes(StandardCharsets.UTF_8));
            answers.flush();
        }
        System.exit(0);
    }

    private static Map<String, Object> answerOrFault(Flavour flavour, Fields request) {
        try {
            return answer(flavour, request);
        } catch (RuntimeException thrown) {
            StringBuilder fault = new StringBuilder(thrown.toString());
            Arrays.stream(thrown.getStackTrace()).limit(FRAMES_SHOWN).forEach(frame -> fault.append("\n  at " + frame));
            return Map.of("thrown", fault.toString());
        }
    }

    private static Map<String, Object> answer(Flavour flavour, Fields request) {
        State state = new State(request);
        flavour.prepare(state);
        ClusterState after = state.cluster;
        String refusal = null;
        long start = CLOCK.getCurrentThreadCpuTime();
        switch (request.text("ask")) {
            case "reroute":
                after = flavour.reroute();
                break;
            case "node_left":
                after = flavour.dropDeadNodes();
                break;
            case "replicas":
                after = setReplicas(state.cluster, request.count("replicas"), request.text("index"));
                break;
            case "move":
                try {
                    after = flavour.move(
                            request.text("index"),
                            request.count("shard"),
                            state.nodes.idOf(request.text("from")),
                            state.nodes.idOf(request.text("to")));
                } catch (IllegalArgumentException refused) {
                    refusal = refused.getMessage();
                }
                break;
            default:
                throw new IllegalArgumentException("unknown request " + request.text("ask"));
        }
        long spent = CLOCK.getCurrentThreadCpuTime() - start;
        Map<String, Object> answer = new Answer(flavour, state).describe(after, refusal);
        answer.put("cpu_ns", spent);
        return answer;
    }

    private static ClusterState setReplicas(ClusterState cluster, int replicas, String... indices) {
        return ClusterState.builder(cluster)
                .routingTable(Flavour.tableBuilder(cluster.routingTable())
                        .updateNumberOfReplicas(replicas, indices)
                        .build())
                .metadata(Metadata.builder(cluster.metadata()).updateNumberOfReplicas(replicas, indices))
                .build();
    }
}
