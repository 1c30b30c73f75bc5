#include "tests/tools/fidelity/record.h"

#include <math.h>
#include <string.h>

#include "tests/tools/fidelity/documents.h"
#include "tests/tools/fidelity/link.h"

enum { NODE = 3, DELAYED_TIMEOUT_S = 3 };
#define ACT_AT_S 2.0
#define POLL_S 0.1
#define QUIET_S 1.0
#define PATIENCE_S 300.0

/* Times count from the start of the writes, which is the scenario's time 0. */
typedef struct {
    const Trial *trial;
    double start_s, start_epoch_s;
    double acted_s, flushed_s, joined_s, green_s, rested_s;
    double writes_bytes_s, document_bytes;
} Run;

static double elapsed_s(const Run *run)
{
    return now_s() - run->start_s;
}

static void load(Run *run)
{
    const Trial *trial = run->trial;
    servers_reset(trial->act == ACT_ADD ? NODE - 1 : NODE);
    g_autofree char *delay = g_strdup_printf(", \"unassigned.node_left.delayed_timeout\": \"%ds\"",
                                             trial->act == ACT_KILL ? DELAYED_TIMEOUT_S : (int)PATIENCE_S);
    documents_create_index("logs", trial->shards, trial->replicas, delay);
    documents_add("logs", trial->documents, trial->document_bytes);
    /* One segment each, so that no merge changes the sizes after the import. */
    servers_send("POST", "logs/_forcemerge?max_num_segments=1", NULL);
    run->document_bytes = documents_flush("logs");
    servers_await_rest();
    servers_set_recovery_rate(trial->recovery_kb_s);
}

static void act(Run *run)
{
    const Trial *trial = run->trial;
    sleep_until(run->start_s + ACT_AT_S);
    run->acted_s = elapsed_s(run);
    if (trial->act == ACT_DRAIN)
        servers_send("PUT", "_cluster/settings",
                     "{\"persistent\": {\"cluster.routing.allocation.exclude._name\": \"data-3\"}}");
    if (trial->act == ACT_KILL || trial->act == ACT_RESTART)
        servers_kill_node(NODE);
    if (trial->flush_s > 0) {
        sleep_until(run->start_s + run->acted_s + trial->flush_s);
        run->flushed_s = elapsed_s(run);
        servers_send("POST", "logs/_flush", NULL);
    }
    sleep_until(run->start_s + run->acted_s + trial->down_s);
    if (trial->act == ACT_ADD || trial->act == ACT_RESTART)
        servers_start_node(NODE);
}

/* The health as soon as it has that many nodes. */
static void await_nodes(int nodes)
{
    g_autofree char *path = g_strdup_printf("_cluster/health?wait_for_nodes=%d&timeout=%.0fs", nodes, PATIENCE_S);
    servers_send("GET", path, NULL);
}

static void observe(Run *run)
{
    Act act = run->trial->act;
    if (act == ACT_KILL || act == ACT_RESTART)
        await_nodes(NODE - 1);
    if (act == ACT_ADD || act == ACT_RESTART) {
        await_nodes(NODE);
        run->joined_s = elapsed_s(run);
    }
    run->green_s = run->rested_s = INFINITY;
    while (elapsed_s(run) < run->rested_s + QUIET_S) {
        if (elapsed_s(run) > PATIENCE_S)
            give_up("%s did not come to rest within %.0f s", run->trial->name, PATIENCE_S);
        g_autoptr(json_t) health = servers_ask("GET", "_cluster/health", NULL);
        bool is_green = figure_at(health, "unassigned_shards") + figure_at(health, "initializing_shards") == 0;
        if (is_green)
            run->green_s = fmin(run->green_s, elapsed_s(run));
        bool rests = is_green && figure_at(health, "relocating_shards") == 0;
        run->rested_s = rests ? fmin(run->rested_s, elapsed_s(run)) : INFINITY;
        sleep_until(now_s() + POLL_S);
    }
}

static double hundredths(double value)
{
    return round(100 * value) / 100;
}

/* The server keeps the last recovery of each copy that it still has. */
static json_t *transfers_of(const Run *run)
{
    g_autoptr(json_t) reply = servers_ask("GET", "logs/_recovery", NULL);
    json_t *transfers = json_array();
    EACH_ELEMENT (json_object_get(json_object_get(reply, "logs"), "shards"), recovery) {
        double start_s = figure_at(recovery, "start_time_in_millis") / 1000 - run->start_epoch_s;
        if (start_s < 0)
            continue;
        double end_s = figure_at(recovery, "stop_time_in_millis") / 1000 - run->start_epoch_s;
        json_array_append_new(transfers,
                              json_pack("{s:f, s:f, s:O, s:O?, s:O, s:I, s:I, s:f}", "start", hundredths(start_s),
                                        "end", hundredths(end_s), "shard", json_object_get(recovery, "id"), "sender",
                                        json_object_get(json_object_get(recovery, "source"), "name"), "to",
                                        json_object_get(json_object_get(recovery, "target"), "name"), "bytes",
                                        (json_int_t)figure_at(recovery, "index/size/recovered_in_bytes"),
                                        "replayed_ops", (json_int_t)figure_at(recovery, "translog/recovered"),
                                        "replay_time", figure_at(recovery, "translog/total_time_in_millis") / 1000));
    }
    return transfers;
}

static void save_observations(const Run *run, const char *stem)
{
    Act act = run->trial->act;
    g_autoptr(json_t) transfers = transfers_of(run);
    g_autofree char *server = servers_describe();
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{\n  \"recorded_with\": \"%s, real cluster on loopback\",\n", server);
    if (act == ACT_KILL || act == ACT_RESTART)
        g_string_append_printf(text, "  \"observed\": {\"recovery_time\": %.2f},\n  \"waited\": %.2f,\n",
                               run->green_s - run->acted_s,
                               act == ACT_KILL ? DELAYED_TIMEOUT_S : run->joined_s - run->acted_s);
    else
        g_string_append_printf(text, "  \"observed\": {\"settle_time\": %.2f},\n  \"waited\": 0,\n",
                               run->rested_s - (act == ACT_ADD ? run->joined_s : run->acted_s));
    g_string_append(text, "  \"transfers\": [");
    for (size_t i = 0; i < json_array_size(transfers); i++) {
        g_autofree char *row = json_dumps(json_array_get(transfers, i), JSON_REAL_PRECISION(6));
        g_string_append_printf(text, "%s\n    %s", i > 0 ? "," : "", row);
    }
    g_string_append(text, "\n  ]\n}\n");
    g_autofree char *path = g_strconcat(stem, ".want.json", NULL);
    save_text(path, text->str);
}

static void append_flush(GString *scenario, double at_s)
{
    g_string_append_printf(scenario, "  - {at: %.2fs, set: {data: logs, settings: {model.flush: true}}}\n", at_s);
}

/* How long Java takes to start is not shardsim's to predict, so the moment at which a node joins is given. */
static void append_events(GString *scenario, const Run *run)
{
    g_string_append(scenario, "events:\n");
    if (run->trial->documents_s > 0)
        append_flush(scenario, 0);
    /* With no replicas, all that the link carries leaves the drained node, so its NIC stands for the link. */
    if (run->trial->link_kb_s > 0)
        g_string_append_printf(scenario, "  - {at: 0s, degrade: {nodes: data-3, nic: %dkb/s}}\n",
                               run->trial->link_kb_s);
    switch (run->trial->act) {
    case ACT_KILL:
        g_string_append_printf(scenario, "  - {at: %.2fs, fail: {nodes: data-3}}\n", run->acted_s);
        break;
    case ACT_RESTART:
        g_string_append_printf(scenario, "  - {at: %.2fs, fail: {nodes: data-3, for: %.2fs}}\n", run->acted_s,
                               run->joined_s - run->acted_s);
        break;
    case ACT_ADD:
        g_string_append_printf(scenario, "  - {at: %.2fs, add_nodes: {name: data-3, like: data-2}}\n", run->joined_s);
        break;
    case ACT_DRAIN:
        g_string_append_printf(scenario, "  - {at: %.2fs, drain: {nodes: data-3, remove: false}}\n", run->acted_s);
        break;
    }
    if (run->trial->flush_s > 0)
        append_flush(scenario, run->flushed_s);
}

static void save_scenario(const Run *run, const char *imported, const char *stem)
{
    g_autoptr(GString) scenario = g_string_new(NULL);
    const char *below_comments = strstr(imported, "\nsystem:");
    g_string_printf(scenario, "description: %s%s", run->trial->description, below_comments);
    if (run->trial->documents_s > 0)
        g_string_append_printf(scenario, "workload:\n  - {data: logs, writes: %.0f, request_size: %.0f}\n",
                               run->writes_bytes_s, run->document_bytes);
    append_events(scenario, run);
    g_autofree char *path = g_strconcat(stem, ".yaml", NULL);
    save_text(path, scenario->str);
}

void record_trial(const Trial *trial, const Product *product, const char *stem)
{
    Run run = { .trial = trial };
    load(&run);
    g_autofree char *imported =
        command_output((const char *[]){ PROGRAM, "import", "--system", product->system, servers_url(), NULL });
    if (trial->link_kb_s > 0)
        link_limit(trial->link_kb_s);
    run.start_s = now_s();
    run.start_epoch_s = (double)g_get_real_time() / G_USEC_PER_SEC;
    Writer *writer = writer_start("logs", trial->documents_s, trial->document_bytes);
    act(&run);
    observe(&run);
    run.writes_bytes_s = writer_stop(writer) * run.document_bytes;
    if (trial->link_kb_s > 0)
        link_limit(0);
    save_scenario(&run, imported, stem);
    save_observations(&run, stem);
}
