#include "models/cluster/events/forcing.h"

#include "models/cluster/events/faults.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

/* Counts above the last are not told apart. */
enum { COPY_COUNTS = 12, LEVELS = COPY_COUNTS * COPY_COUNTS, ABSENT_COUNTS = 5 };

/* A unit of faults.c that holds one of the worst shards. */
typedef struct {
    uint32_t unit;
    SimTime up_since_ns;
    double hazard; /* cumulative, when it was listed */
} Target;

/* What the choice of targets was made on. It may lag behind the cluster: that costs time, but adds no bias. */
typedef struct {
    uint64_t fault_changes, missing_copies, transfers_opened;
    uint32_t shards;
} Seen;

struct Forcer {
    Cluster *cluster;
    Forcing *forcing;
    Random *random;
    Timer timer;
    double log_weight;

    Seen seen;
    uint32_t level;       /* of the worst shards; LEVELS without any */
    uint32_t absent;      /* nodes that are away for a time, and so cannot take a rebuilt copy */
    GArray *worst;        /* ShardId */
    uint32_t worst_aimed; /* how many there were when the targets were listed */
    GArray **targets;     /* Target, for each entry of `faults` */
};

size_t forcing_count_perils(const Scenario *scenario)
{
    return (size_t)LEVELS * ABSENT_COUNTS * scenario->fault_count;
}

static bool is_left_to_chance(Lifetime lifetime)
{
    return lifetime.sigma > 0 || isfinite(lifetime.shape);
}

bool forcing_is_possible(const Scenario *scenario)
{
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (is_left_to_chance(scenario->faults[i].up))
            return true;
    return false;
}

Forcer *forcer_new(Cluster *cluster, Forcing *forcing)
{
    Forcer *forcer = g_new(Forcer, 1);
    *forcer = (Forcer){ cluster,
                        forcing,
                        random_new(cluster->seed, "forcing"),
                        .seen.fault_changes = UINT64_MAX,
                        .level = LEVELS,
                        .worst = ids_new(),
                        .targets = g_new(GArray *, cluster->scenario->fault_count) };
    for (size_t fault = 0; fault < cluster->scenario->fault_count; fault++)
        forcer->targets[fault] = g_array_new(FALSE, FALSE, sizeof(Target));
    return forcer;
}

void forcer_free(Forcer *forcer)
{
    for (size_t fault = 0; fault < forcer->cluster->scenario->fault_count; fault++)
        g_array_unref(forcer->targets[fault]);
    g_free(forcer->targets);
    g_array_unref(forcer->worst);
    random_free(forcer->random);
    g_free(forcer);
}

static bool is_whole(const Cluster *cluster, const Copy *copy)
{
    return copy->complete && !cluster_node(cluster, copy->node)->gone_for_good;
}

/* Lower is worse: fewer whole copies, and then fewer that serve. LEVELS if the shard has nothing to lose. */
static uint32_t level_of(const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    if (shard->data == ID_NONE || !shard->has_data || cluster_data(cluster, shard->data)->backing != BACKING_NONE)
        return LEVELS;
    uint32_t whole = 0;
    for (CopyId at = shard->first_copy; at != ID_NONE; at = cluster_copy(cluster, at)->next)
        whole += is_whole(cluster, cluster_copy(cluster, at));
    return MIN(whole, COPY_COUNTS - 1) * COPY_COUNTS + MIN(shard->serving, COPY_COUNTS - 1);
}

static uint32_t count_absent(const Cluster *cluster)
{
    uint32_t count = 0;
    EACH_ITEM (cluster->nodes, const Node, node)
        count += (node->state == NODE_DOWN || node->state == NODE_PARTITIONED) && !node->gone_for_good;
    return MIN(count, ABSENT_COUNTS - 1);
}

static void find_worst(Forcer *forcer)
{
    forcer->absent = count_absent(forcer->cluster);
    forcer->level = LEVELS;
    g_array_set_size(forcer->worst, 0);
    for (ShardId id = 0; id < forcer->cluster->shards->len; id++) {
        uint32_t level = level_of(forcer->cluster, id);
        if (level < forcer->level) {
            forcer->level = level;
            g_array_set_size(forcer->worst, 0);
        }
        if (level == forcer->level && level < LEVELS)
            ids_add(forcer->worst, id);
    }
}

static void drop_repaired(Forcer *forcer)
{
    for (uint32_t i = forcer->worst->len; i-- > 0;)
        if (level_of(forcer->cluster, ids_at(forcer->worst, i)) != forcer->level)
            g_array_remove_index_fast(forcer->worst, i);
}

static Peril *peril_of(const Forcer *forcer, size_t fault)
{
    return &forcer->forcing->perils[(fault * LEVELS + forcer->level) * ABSENT_COUNTS + forcer->absent];
}

static double hazard_at(const Forcer *forcer, size_t fault, double age_s)
{
    return lifetime_hazard(forcer->cluster->scenario->faults[fault].up, age_s);
}

/* What the targets add to their peril's exposure, from their listing until then. */
static double exposure_until(const Forcer *forcer, size_t fault, SimTime time_ns)
{
    double sum = 0;
    EACH_ITEM (forcer->targets[fault], const Target, target)
        sum += hazard_at(forcer, fault, sim_seconds(time_ns - target->up_since_ns)) - target->hazard;
    return sum;
}

/* Brings the likelihood ratio up to now, and drops the targets. A fault counts the same whether or not it was extra. */
static void settle(Forcer *forcer)
{
    const Cluster *cluster = forcer->cluster;
    for (size_t fault = 0; fault < cluster->scenario->fault_count; fault++) {
        if (forcer->targets[fault]->len == 0)
            continue;
        Peril *peril = peril_of(forcer, fault);
        double added = exposure_until(forcer, fault, cluster_now(cluster));
        if (peril->scale > 0)
            forcer->log_weight += log1p(added / (peril->scale + peril->exposure));
        peril->exposure += added;
        EACH_ITEM (forcer->targets[fault], const Target, target) {
            if (peril->scale == 0 || faults_unit(cluster, target->unit).up_since_ns == target->up_since_ns)
                continue;
            forcer->log_weight -= log1p(1 / (peril->scale + peril->exposure));
            peril->forced += 1 / (1 + peril->scale + peril->exposure);
        }
        g_array_set_size(forcer->targets[fault], 0);
    }
    queue_cancel(cluster->queue, &forcer->timer);
}

static void list_targets(Forcer *forcer)
{
    const Cluster *cluster = forcer->cluster;
    g_autofree bool *holds = g_new0(bool, cluster->nodes->len);
    EACH_ITEM (forcer->worst, const ShardId, id)
        for (CopyId at = cluster_shard(cluster, *id)->first_copy; at != ID_NONE; at = cluster_copy(cluster, at)->next)
            holds[cluster_copy(cluster, at)->node] |= is_whole(cluster, cluster_copy(cluster, at));
    for (uint32_t index = 0; index < faults_count_units(cluster); index++) {
        FaultUnit unit = faults_unit(cluster, index);
        if (unit.up_since_ns == SIM_NEVER || !is_left_to_chance(cluster->scenario->faults[unit.fault].up) ||
            !faults_unit_takes_any(cluster, index, holds))
            continue;
        Target target = { index, unit.up_since_ns,
                          hazard_at(forcer, unit.fault, sim_seconds(cluster_now(cluster) - unit.up_since_ns)) };
        g_array_append_val(forcer->targets[unit.fault], target);
    }
    forcer->worst_aimed = forcer->worst->len;
}

/* In proportion to the slope of the cumulative hazard. */
static double rate_now(const Forcer *forcer, size_t fault, const Target *target)
{
    double age_s = sim_seconds(cluster_now(forcer->cluster) - target->up_since_ns);
    return (hazard_at(forcer, fault, age_s * (1 + 1e-7)) - hazard_at(forcer, fault, age_s)) / age_s;
}

static void strike(void *context, uint32_t fault)
{
    Forcer *forcer = context;
    uint32_t struck = 0;
    double sum = 0;
    EACH_ITEM (forcer->targets[fault], const Target, target) {
        double rate = rate_now(forcer, fault, target);
        sum += rate;
        if (random_uniform(forcer->random) * sum <= rate)
            struck = target->unit;
    }
    faults_strike(forcer->cluster, struck);
}

/* The first time up to `last_ns` at which the peril gets an extra fault, or SIM_NEVER. */
static SimTime draw_strike(Forcer *forcer, size_t fault, SimTime last_ns)
{
    const Peril *peril = peril_of(forcer, fault);
    double chance = random_uniform(forcer->random), more = (peril->scale + peril->exposure) * chance / (1 - chance);
    if (peril->scale == 0 || exposure_until(forcer, fault, last_ns) <= more)
        return SIM_NEVER;
    for (SimTime before_ns = cluster_now(forcer->cluster); last_ns - before_ns > 1;) {
        SimTime middle_ns = before_ns + (last_ns - before_ns) / 2;
        *(exposure_until(forcer, fault, middle_ns) > more ? &last_ns : &before_ns) = middle_ns;
    }
    return last_ns;
}

static void aim(Forcer *forcer)
{
    const Scenario *scenario = forcer->cluster->scenario;
    list_targets(forcer);
    SimTime last_ns = MIN(sim_after(scenario_end_ns(scenario), scenario->overtime_ns), SIM_NEVER - 1);
    for (uint32_t fault = 0; fault < scenario->fault_count; fault++) {
        SimTime at_ns = forcer->targets[fault]->len > 0 ? draw_strike(forcer, fault, last_ns) : SIM_NEVER;
        if (at_ns == SIM_NEVER)
            continue;
        last_ns = at_ns;
        queue_reschedule(forcer->cluster->queue, &forcer->timer, at_ns, strike, forcer, fault);
    }
}

void forcer_end_instant(Forcer *forcer)
{
    const Cluster *cluster = forcer->cluster;
    Seen was = forcer->seen;
    Seen is = forcer->seen =
        (Seen){ faults_count_changes(cluster), cluster->missing_copies,
                cluster->open_transfers == 0 ? cluster->transfers_opened : was.transfers_opened, cluster->shards->len };
    bool looks_afresh = is.fault_changes != was.fault_changes || is.missing_copies > was.missing_copies ||
                        is.transfers_opened != was.transfers_opened || is.shards != was.shards;
    if (!looks_afresh) {
        if (is.missing_copies == was.missing_copies)
            return;
        drop_repaired(forcer);
        if (forcer->worst->len > forcer->worst_aimed / 2)
            return;
    }
    settle(forcer);
    if (looks_afresh || forcer->worst->len == 0)
        find_worst(forcer);
    aim(forcer);
}

void forcer_close(Forcer *forcer)
{
    settle(forcer);
    forcer->forcing->weight = exp(forcer->log_weight);
}
