#include "models/cluster/run.h"

#include "models/cluster/events/forcing.h"
#include "models/cluster/events/script.h"
#include "models/cluster/lifecycle/lifecycle.h"
#include "models/cluster/load/force_merge.h"
#include "models/cluster/load/load_curve.h"
#include "models/cluster/policy.h"
#include "models/cluster/probes/cycle.h"
#include "models/cluster/probes/latency.h"
#include "models/cluster/probes/recorder.h"
#include "models/cluster/probes/utilization.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/full_disk.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/loss.h"
#include "models/cluster/state/tiers.h"
#include "models/cluster/state/transfer.h"
#include "models/cluster/wiring.h"
#include "models/cluster/witness.h"
#include "sim/util/units.h"

enum { STEPS_PER_PROGRESS = 8 };
/* How long a policy that never rests is watched past the end of a run, to learn whether it starts a move. */
#define LOOK_PAST_END_NS (2 * SIM_DAY)
/* The same while a copy is missing or must leave, when a delay that the user set may be all that holds it up. */
#define LOOK_FOR_REPAIR_NS (30 * SIM_DAY)

/* How long overtime waits for moves to end, if no copy lacks a node. */
#define OVERTIME_FOR_MOVES_NS SIM_DAY

typedef struct {
    Cluster *cluster;
    Script *script;
    Forcer *forcer; /* or NULL */
    const RunOptions *options;
    uint64_t steps;
    SimTime closed_ns; /* when the record ended; SIM_NEVER until then */
    bool recovering;
    Scenario branch; /* the cluster's, once it has branched */
} Run;

static bool is_quiet(const Cluster *cluster)
{
    return cluster->open_transfers == 0 && !cluster->policy_type->will_act(cluster->policy);
}

/* A fault that waits for recovery must not strike between the last copy's arrival and its first vote. */
static bool has_recovered(Run *run)
{
    const Cluster *cluster = run->cluster;
    const PolicyType *type = cluster->policy_type;
    run->recovering = cluster->missing_copies > 0 ||
                      (run->recovering && type->is_finishing_repair && type->is_finishing_repair(cluster->policy));
    return !run->recovering;
}

/* Runs all that is due now, and whatever that causes at once. */
static void finish_instant(Cluster *cluster)
{
    SimTime now_ns = cluster_now(cluster);
    do {
        uint64_t tag = 0;
        while (bandwidth_take_finished(cluster->bandwidth, now_ns, &tag))
            (tag >= FORCE_MERGE_TAG ? force_merge_flow_done : transfer_flow_done)(cluster, (uint32_t)tag);
        while (queue_next_time(cluster->queue) == now_ns)
            queue_run_next(cluster->queue);
        full_disks_flush_and_watch(cluster);
    } while (queue_next_time(cluster->queue) == now_ns || bandwidth_next_finish(cluster->bandwidth) <= now_ns);
}

static void step(Cluster *cluster, SimTime end_ns)
{
    SimTime next_ns = MIN(end_ns, MIN(queue_next_time(cluster->queue), bandwidth_next_finish(cluster->bandwidth)));
    if (cluster->policy_type->look_ahead) {
        cluster->policy_type->look_ahead(cluster->policy, next_ns);
        next_ns = MIN(next_ns, queue_next_time(cluster->queue));
    }
    if (!cluster->closed)
        CLUSTER_NOTIFY(time_passes, cluster, next_ns);
    queue_advance(cluster->queue, next_ns);
}

static void report_progress(Run *run)
{
    Cluster *cluster = run->cluster;
    if (!run->options->progress)
        cluster_goes_on(cluster);
    if (!run->options->progress || run->steps++ % STEPS_PER_PROGRESS != 0)
        return;
    RunProgress progress = { .now_ns = MIN(cluster_now(cluster), run->closed_ns),
                             .end_ns = cluster->scenario->duration_ns,
                             .events_done = script_events_begun(run->script),
                             .events = (uint32_t)cluster->scenario->event_count,
                             .copies_done = cluster->record->totals.moves + cluster->record->totals.rebuilds,
                             .transfers = cluster->open_transfers,
                             .missing_copies = (uint32_t)cluster->missing_copies };
    if (!run->options->progress(&progress, run->options->context) && !cluster->failure)
        g_set_error(&cluster->failure, G_FILE_ERROR, G_FILE_ERROR_INTR, "cancelled");
}

/* Unlike `missing_copies`, this counts a new data set's first copies too. */
static bool lacks_a_copy(const Cluster *cluster)
{
    bool lacks = cluster->missing_copies > 0;
    for (ShardId id = 0; !lacks && id < cluster->shards->len; id++)
        lacks = cluster_shard(cluster, id)->data != ID_NONE && cluster_shard(cluster, id)->unborn > 0;
    return lacks;
}

/* A recovery may be waiting for a node that is away. */
static bool awaits_a_return(const Run *run)
{
    const Cluster *cluster = run->cluster;
    return cluster->missing_copies > cluster->lost_copies && script_last_end_ns(run->script) > cluster_now(cluster);
}

/* The next moment at which a run that has reached `end_ns`, and is not at rest, is to stop. That may be now. */
static SimTime end_of_overtime(Run *run, SimTime end_ns)
{
    const Cluster *cluster = run->cluster;
    SimTime now_ns = cluster_now(cluster), last_ns = sim_after(end_ns, cluster->scenario->overtime_ns);
    SimTime for_moves_ns = MIN(last_ns, sim_after(end_ns, OVERTIME_FOR_MOVES_NS));
    script_close_list(run->script);
    return now_ns < for_moves_ns ? for_moves_ns : lacks_a_copy(cluster) ? last_ns : now_ns;
}

/* False if a run that should go on until settled met its horizon. */
static bool play(Run *run)
{
    Cluster *cluster = run->cluster;
    for (;;) {
        finish_instant(cluster);
        if (cluster->failure)
            return false;
        loss_end_instant(cluster);
        CLUSTER_NOTIFY(instant_ended, cluster);
        bool quiet = is_quiet(cluster);
        bool at_rest = quiet && cluster->merging_nodes == 0;
        if (quiet)
            CLUSTER_NOTIFY(spell_began, cluster);
        bool recovered = has_recovered(run);
        if (cluster->witness)
            cluster->witness->instant_ended(cluster->witness->context, cluster, at_rest, recovered);
        if (script_go_on(run->script, at_rest, recovered))
            continue;
        if (run->forcer) {
            if (!isnan(cluster->record->totals.first_loss_s))
                return true;
            forcer_end_instant(run->forcer);
        }
        if (run->options->observe)
            run->options->observe(cluster, run->options->context);
        /* A branch may have brought another end. */
        bool until_settled = cluster->scenario->duration_ns == SIM_NEVER;
        SimTime end_ns = scenario_end_ns(cluster->scenario);
        if (cluster->scenario->overtime_ns > 0 && cluster_now(cluster) >= end_ns) {
            if ((at_rest && !awaits_a_return(run)) || cycle_ends_run(cluster))
                return true;
            end_ns = end_of_overtime(run, end_ns);
        }
        if (run->options->inspect)
            end_ns = MIN(end_ns, run->options->stop_ns);
        if (until_settled && !script_has_timers(run->script) && (at_rest || cycle_ends_run(cluster)))
            return true;
        if (cluster_now(cluster) == end_ns)
            return !until_settled;
        report_progress(run);
        step(cluster, end_ns);
    }
}

static void close_record(Cluster *cluster)
{
    bool has_ended = cluster->scenario->duration_ns == SIM_NEVER && cluster->open_transfers == 0;
    for (DataId id = 0; has_ended && id < cluster->data->len; id++)
        data_end_start(cluster, id);
    for (ShardId id = 0; id < cluster->shards->len; id++)
        loss_review(cluster, id);
    loss_end_instant(cluster);
    latency_close(cluster);
    recorder_close(cluster);
    cluster->closed = true;
}

/* A run that ended at rest stands for the time after it too, so its peaks take in each hour of the daily cycle. */
static void rehearse_day(Cluster *cluster)
{
    while (load_curves_rehearse_hour(cluster)) {
        utilization_measure(cluster);
        utilization_void_endless_sums(cluster);
    }
}

/* Plays on, off the record, until a transfer starts or none will. Gives up `patience_ns` after the last return. */
static bool will_move(Run *run, SimTime patience_ns)
{
    Cluster *cluster = run->cluster;
    uint64_t opened = cluster->transfers_opened;
    SimTime start_ns = cluster_now(cluster);
    while (cluster->open_transfers == 0 && cluster->transfers_opened == opened && !cluster->failure) {
        SimTime return_ns = MIN(script_last_end_ns(run->script), SIM_NEVER / 2);
        SimTime end_ns = sim_after(MAX(start_ns, return_ns), patience_ns);
        if ((is_quiet(cluster) && cluster_now(cluster) >= return_ns) || cluster_now(cluster) == end_ns)
            return false;
        report_progress(run);
        step(cluster, end_ns);
        finish_instant(cluster);
    }
    return true;
}

static Outcome judge(Run *run, bool ended_in_time)
{
    Cluster *cluster = run->cluster;
    ShardId cycling = cycle_shard(cluster);
    if (cycling != ID_NONE) {
        const Shard *shard = cluster_shard(cluster, cycling);
        log_add(cluster, LOG_FINDING,
                "%s/%u moved or tried to move %u times while the cluster made no progress, and moves go on.",
                cluster_data(cluster, shard->data)->name, shard->number, cycle_moves(cluster, cycling));
        return OUTCOME_CYCLING;
    }
    if (!ended_in_time) {
        log_add(cluster, LOG_FINDING, "The run reached its horizon of %s before it settled.",
                units_time(sim_seconds(cluster->scenario->horizon_ns)).text);
        return OUTCOME_MOVING;
    }
    bool copies_missing = cluster->missing_copies > 0;
    if (will_move(run, LOOK_PAST_END_NS))
        return OUTCOME_MOVING;
    g_autoptr(GString) why = g_string_new(NULL);
    /* A missing copy may come back without a transfer, as when a short partition heals. */
    if (!cluster->policy_type->is_stuck(cluster->policy, why))
        return copies_missing ? OUTCOME_MOVING : OUTCOME_SETTLED;
    if (will_move(run, LOOK_FOR_REPAIR_NS))
        return OUTCOME_MOVING;
    log_add(cluster, LOG_FINDING, "%s", why->str);
    return OUTCOME_STUCK;
}

static bool check_fit(const Cluster *cluster, GError **error)
{
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        const Node *node = cluster_node(cluster, id);
        double bytes = node->shard_bytes + node->other_bytes;
        if (bytes > node->spec->disk_capacity_bytes + 1)
            return source_location_fail(
                node->spec->location, error,
                "the data do not fit at time 0: %s would hold %s on a disk of %s; add nodes, or raise "
                "disk.capacity",
                node->name, units_bytes(bytes).text, units_bytes(node->spec->disk_capacity_bytes).text);
    }
    return true;
}

static void describe(Record *record, const Scenario *scenario, const RunOptions *options)
{
    g_autofree char *yaml = options->keep_history ? scenario_to_yaml(scenario, options->seed) : NULL;
    record->name = record_text(record, scenario->name);
    record->start_date_s = scenario->start_date_s;
    record->description = record_text(record, scenario->description ? scenario->description : "");
    record->system = record_text(record, scenario->system->name);
    const PolicyType *policy = scenario->system->policy;
    record->policy = record_text(record, policy->plugin_name ? policy->plugin_name : "");
    record->scenario_yaml = record_text(record, yaml ? yaml : "");
    record->seed = options->seed;
}

/* The entries that the cluster was made of stay, as it knows them by their addresses. */
static void branch(void *context)
{
    Run *run = context;
    const Scenario *trunk = run->cluster->scenario;
    run->branch = *run->options->branch(run->options->context);
    run->branch.nodes = trunk->nodes;
    run->branch.data = trunk->data;
    run->branch.workloads = trunk->workloads;
    run->cluster->scenario = &run->branch;
}

static void branch_from_placement(Run *run)
{
    branch(run);
    g_autoptr(GArray) paces = g_array_new(FALSE, FALSE, sizeof(SettingValue));
    SettingList values = run->branch.cluster_settings;
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i].row->is_pace)
            g_array_append_val(paces, values.items[i]);
    if (paces->len > 0)
        run->cluster->policy_type->adopt_pace(run->cluster->policy,
                                              (SettingList){ (SettingValue *)paces->data, paces->len });
}

Record *run_scenario(const Scenario *scenario, const RunOptions *options, GError **error)
{
    Run run = { .options = options, .closed_ns = SIM_NEVER };
    g_autoptr(Cluster) cluster = run.cluster =
        cluster_new(scenario, options->seed, options->keep_history, options->watch);
    if (cluster->failure) {
        g_propagate_error(error, g_steal_pointer(&cluster->failure));
        return NULL;
    }
    if (options->branch && options->junction == JUNCTION_OF_PLACEMENT)
        branch_from_placement(&run);
    cluster_begin(cluster);
    cluster->witness = options->witness;
    if (!cluster->failure && !check_fit(cluster, error))
        return NULL;
    g_autoptr(Script) script = run.script =
        script_new(cluster, (ScriptJunction){ options->junction, options->branch ? branch : NULL, &run });
    g_autoptr(Forcer) forcer = run.forcer = options->forcing ? forcer_new(cluster, options->forcing) : NULL;
    bool ended_in_time = play(&run);
    close_record(cluster);
    if (forcer)
        forcer_close(forcer);
    run.closed_ns = cluster_now(cluster);
    if (options->inspect && !cluster->failure)
        options->inspect(cluster, options->context);
    script_stop(script);
    if (cluster->policy_type->conclude)
        cluster->policy_type->conclude(cluster->policy);
    Outcome outcome = forcer ? OUTCOME_MOVING : judge(&run, ended_in_time);
    lifecycles_tell_of_waits(cluster, outcome);
    tiers_review_labels(run.cluster);
    recorder_set_outcome(cluster, outcome);
    if (cluster->scenario->duration_ns == SIM_NEVER && (outcome == OUTCOME_SETTLED || outcome == OUTCOME_STUCK))
        rehearse_day(cluster);
    if (cluster->failure) {
        g_propagate_error(error, g_steal_pointer(&cluster->failure));
        return NULL;
    }
    if (cluster->witness)
        cluster->witness->run_ended(cluster->witness->context, cluster);
    describe(cluster->record, cluster->scenario, options);
    return g_steal_pointer(&cluster->record);
}
