#include "tests/tools/fidelity/measures.h"

#include <math.h>
#include <stdio.h>

#include "tests/tools/fidelity/documents.h"
#include "tests/tools/fidelity/servers.h"

enum { DOCUMENT_BYTES = 1024 };
#define ON_FIRST_NODE ", \"routing.allocation.require._name\": \"data-1\""

/* Documents a second, from the first replica's start to the last one's end. */
static double replay_once(void)
{
    servers_send("PUT", "logs/_settings", "{\"number_of_replicas\": 1, \"routing.allocation.require._name\": null}");
    servers_await_rest();
    g_autoptr(json_t) reply = servers_ask("GET", "logs/_recovery", NULL);
    double documents = 0, longest_s = 0;
    EACH_ELEMENT (json_object_get(json_object_get(reply, "logs"), "shards"), recovery) {
        if (json_is_true(json_object_get(recovery, "primary")))
            continue;
        documents += figure_at(recovery, "translog/recovered");
        longest_s = fmax(longest_s, figure_at(recovery, "translog/total_time_in_millis") / 1000);
    }
    printf("  replayed %.0f documents in %.2f s", documents, longest_s);
    return documents / longest_s;
}

/* A new replica gets the last commit, which is empty here, and replays the rest. A node takes two at once.
 * The early rounds are slow, as Java is still compiling. */
void measure_replay(void)
{
    enum { ROUNDS = 8, DOCUMENTS = 40000 };
    for (int round = 0; round < ROUNDS; round++) {
        servers_reset(2);
        servers_send("PUT", "_cluster/settings", "{\"persistent\": {\"cluster.routing.rebalance.enable\": \"none\"}}");
        documents_create_index("logs", 2, 0, ON_FIRST_NODE);
        documents_add("logs", DOCUMENTS, DOCUMENT_BYTES);
        double documents_s = replay_once();
        double bytes = documents_flush("logs");
        printf(": %.0f a second of %.0f bytes on disk, or %.1f MiB/s\n", documents_s, bytes,
               documents_s * bytes / 0x1p20);
    }
}

/* Not the store's size, which also has the files that only the last commit or a running merge holds. */
static double segment_bytes(void)
{
    g_autoptr(json_t) segments = servers_ask("GET", "_cat/segments/logs?format=json&bytes=b&h=size,searchable", NULL);
    double bytes = 0;
    EACH_ELEMENT (segments, segment) {
        if (g_str_equal(json_string_value(json_object_get(segment, "searchable")), "true"))
            bytes += g_ascii_strtod(json_string_value(json_object_get(segment, "size")), NULL);
    }
    return bytes;
}

/* One shard is refreshed after each 1,000 documents, as if it took 1 MB/s at the default interval. */
void measure_segments(void)
{
    enum { STAGES = 4, REFRESHES = 50, DOCUMENTS = 1000 };
    double held_bytes[STAGES], merged_bytes[STAGES];
    servers_reset(2);
    documents_create_index("logs", 1, 0, ON_FIRST_NODE ", \"refresh_interval\": -1");
    for (int stage = 0; stage < STAGES; stage++) {
        for (int i = 0; i < REFRESHES; i++) {
            documents_add("logs", DOCUMENTS, DOCUMENT_BYTES);
            servers_send("POST", "logs/_refresh", NULL);
        }
        held_bytes[stage] = segment_bytes();
        g_autoptr(json_t) statistics = servers_ask("GET", "logs/_stats/merge", NULL);
        merged_bytes[stage] = figure_at(statistics, "_all/primaries/merges/total_size_in_bytes");
    }
    servers_send("POST", "logs/_forcemerge?max_num_segments=1", NULL);
    documents_flush("logs");
    double stage_bytes = segment_bytes() / STAGES;
    for (int stage = 0; stage < STAGES; stage++) {
        double written_bytes = stage_bytes * (stage + 1);
        printf(
            "  at %3.0f MiB: segments hold %.3f more than one would, and merges have rewritten each byte %.2f times\n",
            written_bytes / 0x1p20, held_bytes[stage] / written_bytes - 1, merged_bytes[stage] / written_bytes);
    }
}
