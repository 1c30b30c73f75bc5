/* The same racks and transfers in SimGrid 3.32, set to plain max-min sharing without latency. */
#include "tests/tools/bench/solver.h"

/* The linter reads this file also where SimGrid is not installed. */
#if __has_include(<simgrid/engine.h>)

#include <glib/gstdio.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <time.h>

typedef struct {
    const TransferRow *row;
    sg_host_t source, target;
    double *finish_s;
} Flow;

/* In the C interface only an actor can send. Senders are made in batches and used again, as one made for each flow
 * would scatter the solver's data between their stacks, and slow SimGrid by half. */
enum { SENDERS_AT_ONCE = 2500 };

typedef struct {
    const Flow *flows;
    size_t count, taken, finished;
    GPtrArray *idle; /* sg_actor_t */
} Replay;

/* SimGrid's C interface takes a platform only as XML, and the DOCTYPE is a fixed name that is never fetched. A cluster
 * gives each host a full-duplex link of its own. */
static GString *describe_platform(const Platform *platform)
{
    GString *xml = g_string_new("<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"
                                "<platform version='4.1'><zone id='core' routing='Full'>\n");
    for (unsigned rack = 0; rack < platform->racks; rack++)
        g_string_append_printf(xml,
                               "<cluster id='rack%u' router_id='switch%u' prefix='' suffix='' radical='%u-%u' "
                               "speed='1f' bw='%fBps' lat='0s' sharing_policy='SPLITDUPLEX'/>\n",
                               rack, rack, rack * platform->hosts_per_rack, (rack + 1) * platform->hosts_per_rack - 1,
                               platform->nic_bytes_s);
    for (unsigned rack = 0; rack < platform->racks; rack++)
        g_string_append_printf(xml,
                               "<link id='uplink%u' bandwidth='%fBps' latency='0s' sharing_policy='SPLITDUPLEX'/>\n",
                               rack, platform->uplink_bytes_s);
    for (unsigned from = 0; from < platform->racks; from++)
        for (unsigned to = 0; to < from; to++)
            g_string_append_printf(xml,
                                   "<zoneRoute src='rack%u' dst='rack%u' gw_src='switch%u' gw_dst='switch%u'>"
                                   "<link_ctn id='uplink%u' direction='UP'/>"
                                   "<link_ctn id='uplink%u' direction='DOWN'/></zoneRoute>\n",
                                   from, to, from, to, from, to);
    return g_string_append(xml, "</zone></platform>\n");
}

static void load_platform(const Platform *platform)
{
    g_autoptr(GString) xml = describe_platform(platform);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("shardsim-platform-XXXXXX.xml", &path, &error);
    if (file < 0 || !g_close(file, &error) || !g_file_set_contents(path, xml->str, -1, &error))
        g_error("%s", error->message);
    simgrid_load_platform(path);
    g_unlink(path);
}

static sg_host_t host_numbered(double number)
{
    g_autofree char *name = g_strdup_printf("%.0f", number);
    return sg_host_by_name(name);
}

static void start_actor(xbt_main_func_t code, Replay *replay)
{
    sg_actor_t actor = sg_actor_init("actor", host_numbered(0));
    sg_actor_set_data(actor, replay);
    sg_actor_start_(actor, code, 0, NULL);
}

/* Takes the next flow each time that it is woken. */
static void send_flows(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    Replay *replay = sg_actor_self_get_data();
    while (replay->finished < replay->count) {
        g_ptr_array_add(replay->idle, sg_actor_self());
        sg_actor_suspend(sg_actor_self());
        const Flow *flow = &replay->flows[replay->taken++];
        sg_host_sendto(flow->source, flow->target, flow->row->bytes);
        *flow->finish_s = simgrid_get_clock();
        replay->finished++;
    }
    sg_actor_kill_all();
}

static void start_flows(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    Replay *replay = sg_actor_self_get_data();
    for (size_t i = 0; i < replay->count; i++) {
        sg_actor_sleep_until(replay->flows[i].row->start_s);
        if (replay->idle->len == 0)
            for (int made = 0; made < SENDERS_AT_ONCE; made++)
                start_actor(send_flows, replay);
        while (replay->idle->len == 0)
            sg_actor_yield();
        sg_actor_resume(g_ptr_array_steal_index(replay->idle, replay->idle->len - 1));
    }
}

double *solver_replay(const Platform *platform, const GArray *table, double *cpu_s)
{
    char *options[] = { "bench_simgrid",
                        "--log=xbt_cfg.thres:warning",
                        "--cfg=network/optim:Full",
                        "--cfg=network/model:CM02",
                        "--cfg=network/crosstraffic:0",
                        "--cfg=network/TCP-gamma:0",
                        "--cfg=contexts/stack-size:64",
                        "--cfg=contexts/guard-size:0",
                        NULL };
    int option_count = G_N_ELEMENTS(options) - 1;
    simgrid_init(&option_count, options);
    load_platform(platform);

    const TransferRow *rows = (const void *)table->data;
    size_t count = table->len / TRANSFER_COLUMNS;
    double *finish_s = g_new0(double, count);
    g_autofree Flow *flows = g_new0(Flow, count);
    for (size_t i = 0; i < count; i++)
        flows[i] = (Flow){ &rows[i], host_numbered(rows[i].source), host_numbered(rows[i].target), &finish_s[i] };
    g_autoptr(GPtrArray) idle = g_ptr_array_new();
    Replay replay = { flows, count, .idle = idle };
    start_actor(start_flows, &replay);

    clock_t before = clock();
    simgrid_run();
    *cpu_s = (double)(clock() - before) / CLOCKS_PER_SEC;
    return finish_s;
}

#endif
