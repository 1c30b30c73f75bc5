#include "models/cluster/events/forcing.h"

#include "models/cluster/events/faults.h"
#include "models/cluster/events/long_repair.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

/* Counts above the last are not told apart. */
enum { COPY_COUNTS = 12, LEVELS = COPY_COUNTS * COPY_COUNTS, ABSENT_COUNTS = 5 };
/* Perils that stand where a level would. */
enum { LEVEL_OF_REPAIRS = LEVELS, LEVEL_OF_FATAL_FAULTS, PERIL_LEVELS };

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
    GArray *sorted;       /* SortedShard, by shard */
    uint32_t level;       /* of the worst shards; LEVELS without any */
    uint32_t absent;      /* nodes that are away for a time, and so cannot take a rebuilt copy */
    GArray *worst;        /* ShardId */
    uint32_t worst_aimed; /* how many there were when the targets were listed */
    GArray **targets;     /* Target, for each group */
};

/* The targets of each entry of `faults` are in two *groups*. The second has the fatal ones. */
static size_t count_groups(const Scenario *scenario)
{
    return 2 * scenario->fault_count;
}

static size_t peril_number(size_t fault, uint32_t level, uint32_t absent)
{
    return (fault * PERIL_LEVELS + level) * ABSENT_COUNTS + absent;
}

size_t forcing_count_perils(const Scenario *scenario)
{
    return peril_number(scenario->fault_count, 0, 0);
}

bool forcing_peril_is_a_repair(size_t number)
{
    return number / ABSENT_COUNTS % PERIL_LEVELS == LEVEL_OF_REPAIRS;
}

bool forcing_peril_has_absent_nodes(size_t number)
{
    return number % ABSENT_COUNTS > 0;
}

bool forcing_peril_is_fatal(size_t number)
{
    return number / ABSENT_COUNTS % PERIL_LEVELS == LEVEL_OF_FATAL_FAULTS;
}

bool forcing_is_possible(const Scenario *scenario)
{
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (faults_are_random(&scenario->faults[i]))
            return true;
    return false;
}

static uint32_t count_absent(const Cluster *cluster)
{
    uint32_t count = 0;
    EACH_ITEM (cluster->nodes, const Node, node)
        count += (node->state == NODE_DOWN || node->state == NODE_PARTITIONED) && !node->gone_for_good;
    return MIN(count, ABSENT_COUNTS - 1);
}

static SimTime last_moment_ns(const Scenario *scenario)
{
    return MIN(sim_after(scenario_end_ns(scenario), scenario->overtime_ns), SIM_NEVER - 1);
}

static double choose_repair(void *context, size_t fault, double seconds)
{
    Forcer *forcer = context;
    const Cluster *cluster = forcer->cluster;
    Lifetime lifetime = cluster->scenario->faults[fault].down;
    if (!long_repair_matters(lifetime))
        return seconds;
    Peril *peril = &forcer->forcing->perils[peril_number(fault, LEVEL_OF_REPAIRS, count_absent(cluster))];
    peril->exposure++;
    if (peril->scale == 0)
        return seconds;
    LongRepair repair =
        long_repair_draw(lifetime, seconds, 1 / (peril->scale + peril->exposure),
                         sim_seconds(last_moment_ns(cluster->scenario) - cluster_now(cluster)), forcer->random);
    forcer->log_weight -= log(repair.ratio);
    peril->forced += repair.forced;
    return repair.seconds;
}

Forcer *forcer_new(Cluster *cluster, Forcing *forcing)
{
    Forcer *forcer = g_new(Forcer, 1);
    *forcer = (Forcer){ cluster,
                        forcing,
                        random_new(cluster->seed, "forcing"),
                        .seen.fault_changes = UINT64_MAX,
                        .sorted = g_array_new(FALSE, TRUE, sizeof(SortedShard)),
                        .level = LEVELS,
                        .worst = ids_new(),
                        .targets = g_new(GArray *, count_groups(cluster->scenario)) };
    for (size_t group = 0; group < count_groups(cluster->scenario); group++)
        forcer->targets[group] = g_array_new(FALSE, FALSE, sizeof(Target));
    faults_choose_repairs(cluster, choose_repair, forcer);
    return forcer;
}

void forcer_free(Forcer *forcer)
{
    for (size_t group = 0; group < count_groups(forcer->cluster->scenario); group++)
        g_array_unref(forcer->targets[group]);
    g_free(forcer->targets);
    g_array_unref(forcer->sorted);
    g_array_unref(forcer->worst);
    random_free(forcer->random);
    g_free(forcer);
}

static bool is_in_focus(const Forcer *forcer, ShardId id)
{
    const GArray *listed = forcer->forcing->kinds;
    uint32_t place =
        id < forcer->sorted->len ? ids_find(listed, g_array_index(forcer->sorted, SortedShard, id).kind) : 0;
    return (place < listed->len ? place : 0) == forcer->forcing->focus;
}

/* Lower is worse: fewer whole copies, and then fewer that serve. LEVELS if the shard has nothing to lose. */
static uint32_t level_of(const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    if (!shard_can_be_lost(cluster, id))
        return LEVELS;
    uint32_t whole = 0;
    for (CopyId at = shard->first_copy; at != ID_NONE; at = cluster_copy(cluster, at)->next)
        whole += copy_is_whole(cluster, cluster_copy(cluster, at));
    return MIN(whole, COPY_COUNTS - 1) * COPY_COUNTS + MIN(shard->serving, COPY_COUNTS - 1);
}

static void find_worst(Forcer *forcer)
{
    forcer->absent = count_absent(forcer->cluster);
    forcer->level = LEVELS;
    g_array_set_size(forcer->worst, 0);
    for (ShardId id = 0; id < forcer->cluster->shards->len; id++) {
        uint32_t level = is_in_focus(forcer, id) ? level_of(forcer->cluster, id) : LEVELS;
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

static Peril *peril_of(const Forcer *forcer, size_t group)
{
    return &forcer->forcing
                ->perils[peril_number(group / 2, group % 2 ? LEVEL_OF_FATAL_FAULTS : forcer->level, forcer->absent)];
}

static double hazard_at(const Forcer *forcer, size_t group, double age_s)
{
    return lifetime_hazard(forcer->cluster->scenario->faults[group / 2].up, age_s);
}

/* What the targets add to their peril's exposure, from their listing until then. */
static double exposure_until(const Forcer *forcer, size_t group, SimTime time_ns)
{
    double sum = 0;
    EACH_ITEM (forcer->targets[group], const Target, target)
        sum += hazard_at(forcer, group, sim_seconds(time_ns - target->up_since_ns)) - target->hazard;
    return sum;
}

/* Brings the likelihood ratio up to now, and drops the targets. A fault counts the same whether or not it was extra. */
static void settle(Forcer *forcer)
{
    const Cluster *cluster = forcer->cluster;
    for (size_t group = 0; group < count_groups(cluster->scenario); group++) {
        if (forcer->targets[group]->len == 0)
            continue;
        Peril *peril = peril_of(forcer, group);
        double added = exposure_until(forcer, group, cluster_now(cluster));
        if (peril->scale > 0)
            forcer->log_weight += log1p(added / (peril->scale + peril->exposure));
        peril->exposure += added;
        EACH_ITEM (forcer->targets[group], const Target, target) {
            if (peril->scale == 0 || faults_unit(cluster, target->unit).up_since_ns == target->up_since_ns)
                continue;
            forcer->log_weight -= log1p(1 / (peril->scale + peril->exposure));
            peril->forced += 1 / (1 + peril->scale + peril->exposure);
        }
        g_array_set_size(forcer->targets[group], 0);
    }
    queue_cancel(cluster->queue, &forcer->timer);
}

/* For each unit, whether its fault would wipe several copies that are all that a worst shard has. The caller frees it.
 */
static bool *find_fatal_units(const Forcer *forcer)
{
    const Cluster *cluster = forcer->cluster;
    size_t faults = cluster->scenario->fault_count;
    bool *is_fatal = g_new0(bool, faults_count_units(cluster));
    g_autofree uint32_t *units = faults_map_units(cluster);
    for (size_t fault = 0; fault < faults && forcer->level >= 2 * COPY_COUNTS; fault++) {
        if (!cluster->scenario->faults[fault].wipe || !cluster->scenario->faults[fault].per)
            continue;
        EACH_ITEM (forcer->worst, const ShardId, id) {
            uint32_t unit = ID_NONE, changes = 0;
            for (CopyId at = cluster_shard(cluster, *id)->first_copy; at != ID_NONE;
                 at = cluster_copy(cluster, at)->next) {
                const Copy *copy = cluster_copy(cluster, at);
                if (copy_is_whole(cluster, copy) && (changes == 0 || units[copy->node * faults + fault] != unit)) {
                    unit = units[copy->node * faults + fault];
                    changes++;
                }
            }
            if (changes == 1 && unit != ID_NONE)
                is_fatal[unit] = true;
        }
    }
    return is_fatal;
}

static void list_targets(Forcer *forcer)
{
    const Cluster *cluster = forcer->cluster;
    g_autofree bool *holds = g_new0(bool, cluster->nodes->len);
    EACH_ITEM (forcer->worst, const ShardId, id)
        for (CopyId at = cluster_shard(cluster, *id)->first_copy; at != ID_NONE; at = cluster_copy(cluster, at)->next)
            holds[cluster_copy(cluster, at)->node] |= copy_is_whole(cluster, cluster_copy(cluster, at));
    g_autofree bool *is_fatal = find_fatal_units(forcer);
    for (uint32_t index = 0; index < faults_count_units(cluster); index++) {
        FaultUnit unit = faults_unit(cluster, index);
        if (unit.up_since_ns == SIM_NEVER || !faults_are_random(&cluster->scenario->faults[unit.fault]) ||
            !faults_unit_takes_any(cluster, index, holds))
            continue;
        size_t group = 2 * unit.fault + is_fatal[index];
        Target target = { index, unit.up_since_ns,
                          hazard_at(forcer, group, sim_seconds(cluster_now(cluster) - unit.up_since_ns)) };
        g_array_append_val(forcer->targets[group], target);
    }
    forcer->worst_aimed = forcer->worst->len;
}

/* In proportion to the slope of the cumulative hazard. */
static double rate_now(const Forcer *forcer, size_t group, const Target *target)
{
    double age_s = sim_seconds(cluster_now(forcer->cluster) - target->up_since_ns);
    return (hazard_at(forcer, group, age_s * (1 + 1e-7)) - hazard_at(forcer, group, age_s)) / age_s;
}

static void strike(void *context, uint32_t group)
{
    Forcer *forcer = context;
    uint32_t struck = 0;
    double sum = 0;
    EACH_ITEM (forcer->targets[group], const Target, target) {
        double rate = rate_now(forcer, group, target);
        sum += rate;
        if (random_uniform(forcer->random) * sum <= rate)
            struck = target->unit;
    }
    faults_strike(forcer->cluster, struck);
}

/* The first time up to `last_ns` at which the peril gets an extra fault, or SIM_NEVER. */
static SimTime draw_strike(Forcer *forcer, size_t group, SimTime last_ns)
{
    const Peril *peril = peril_of(forcer, group);
    double chance = random_uniform(forcer->random), more = (peril->scale + peril->exposure) * chance / (1 - chance);
    if (peril->scale == 0 || exposure_until(forcer, group, last_ns) <= more)
        return SIM_NEVER;
    for (SimTime before_ns = cluster_now(forcer->cluster); last_ns - before_ns > 1;) {
        SimTime middle_ns = before_ns + (last_ns - before_ns) / 2;
        *(exposure_until(forcer, group, middle_ns) > more ? &last_ns : &before_ns) = middle_ns;
    }
    return last_ns;
}

static void aim(Forcer *forcer)
{
    const Scenario *scenario = forcer->cluster->scenario;
    list_targets(forcer);
    SimTime last_ns = last_moment_ns(scenario);
    for (uint32_t group = 0; group < count_groups(scenario); group++) {
        SimTime at_ns = forcer->targets[group]->len > 0 ? draw_strike(forcer, group, last_ns) : SIM_NEVER;
        if (at_ns == SIM_NEVER)
            continue;
        last_ns = at_ns;
        queue_reschedule(forcer->cluster->queue, &forcer->timer, at_ns, strike, forcer, group);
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
    /* The moments of this must not depend on the focus, or the kinds' parts would not add up. */
    if (looks_afresh)
        shard_kinds_review(cluster, forcer->sorted, forcer->forcing->kinds_met);
    if (looks_afresh || forcer->worst->len == 0)
        find_worst(forcer);
    aim(forcer);
}

static double lost_share(const Forcer *forcer)
{
    const Cluster *cluster = forcer->cluster;
    if (isnan(cluster->record->totals.first_loss_s))
        return 0;
    double lost = 0, in_focus = 0;
    for (ShardId id = 0; id < cluster->shards->len; id++) {
        const Shard *shard = cluster_shard(cluster, id);
        bool is_lost = shard->data != ID_NONE && (shard->data_lost || shard->quorum_lost);
        lost += is_lost;
        in_focus += is_lost && is_in_focus(forcer, id);
    }
    return lost > 0 ? in_focus / lost : forcer->forcing->focus == 0; /* what was lost may be deleted already */
}

void forcer_close(Forcer *forcer)
{
    settle(forcer);
    forcer->forcing->weight = exp(forcer->log_weight);
    forcer->forcing->lost_share = lost_share(forcer);
    faults_choose_repairs(forcer->cluster, NULL, NULL);
}
