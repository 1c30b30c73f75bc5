#include "models/cluster/lifecycle/due.h"

#include "sim/kernel/random.h"
#include "sim/util/ids.h"

/* How soon a size is looked at again while writes are turned away. */
#define HELD_UP_NS (10 * SIM_MINUTE)

static bool has_sizes(Conditions conditions)
{
    for (size_t i = 0; i < conditions.count; i++)
        if (!measure_is_age(conditions.items[i].measure))
            return true;
    return false;
}

static bool spares_empty(const Cluster *cluster, const LifecycleStep *step)
{
    return step->spares_empty && cluster->lifecycles->polling.spares_empty;
}

bool due_depends_on_size(const Cluster *cluster, const LifecycleStep *step)
{
    for (size_t i = 0; i < step->transition_count; i++)
        if (has_sizes(step->transitions[i].conditions))
            return true;
    return has_sizes(step->conditions) || spares_empty(cluster, step);
}

static SimTime age_due_ns(const Polling *polling, const Managed *managed, Condition condition)
{
    bool has_rolled = managed->rolled_ns != SIM_NEVER;
    const SimTime starts[] = { [MEASURE_AGE] = managed->made_ns,
                               [MEASURE_ROLLOVER_AGE] = managed->rolled_ns,
                               [MEASURE_LIFECYCLE_AGE] = has_rolled ? managed->rolled_ns : managed->made_ns,
                               [MEASURE_PHASE_AGE] = managed->phase_ns };
    /* What one poll sets off happens a moment after it, so a whole number of polls later it is just too young. */
    bool lags = polling->interval_ns > 0 && !polling->counts_from_creation && condition.least > 0;
    return condition.least < 9e18 ? sim_after(starts[condition.measure], (SimTime)condition.least + lags) : SIM_NEVER;
}

static SimTime fill_due_ns(const Gauge *gauge, Fill fill, bool counts_documents, double least)
{
    double room = least - (counts_documents ? fill.documents : fill.bytes);
    if (room <= 1e-9 * least)
        return gauge->now_ns;
    SimTime full_ns = sim_after_seconds(gauge->now_ns, room / (counts_documents ? fill.documents_s : fill.bytes_s));
    return gauge->held_up ? MAX(full_ns, sim_after(gauge->now_ns, HELD_UP_NS)) : full_ns;
}

static SimTime size_due_ns(const Managed *managed, const Gauge *gauge, Condition condition)
{
    bool counts_documents = condition.measure == MEASURE_DOCUMENTS || condition.measure == MEASURE_SHARD_DOCUMENTS;
    if (condition.measure == MEASURE_MEAN_SHARD_BYTES && managed->stream)
        return fill_due_ns(gauge, gauge->total, false, condition.least * managed->stream->spec->shards);
    if (condition.measure == MEASURE_BYTES || condition.measure == MEASURE_DOCUMENTS)
        return fill_due_ns(gauge, gauge->total, counts_documents, condition.least);
    SimTime first_ns = SIM_NEVER;
    for (size_t i = 0; i < gauge->shard_count; i++) {
        SimTime own_ns = fill_due_ns(gauge, gauge->shards[i], counts_documents, condition.least);
        first_ns = MIN(first_ns, own_ns);
    }
    return first_ns;
}

static SimTime conditions_due_ns(const Cluster *cluster, const Managed *managed, const Gauge *gauge,
                                 Conditions conditions)
{
    SimTime first_ns = SIM_NEVER, held_ns = gauge->now_ns;
    bool has_trigger = false;
    for (size_t i = 0; i < conditions.count; i++) {
        Condition condition = conditions.items[i];
        SimTime own_ns = measure_is_age(condition.measure)
                             ? age_due_ns(&cluster->lifecycles->polling, managed, condition)
                             : size_due_ns(managed, gauge, condition);
        if (condition.holds_back)
            held_ns = MAX(held_ns, own_ns);
        else
            first_ns = MIN(first_ns, own_ns);
        has_trigger |= !condition.holds_back;
    }
    return has_trigger ? MAX(first_ns, held_ns) : held_ns;
}

SimTime due_by_gauge_ns(const Cluster *cluster, const Managed *managed, const Gauge *gauge, const LifecycleStep **next)
{
    const LifecycleStep *step = managed->step;
    *next = step + 1;
    if (step->kind == LIFE_ROLL_OVER && managed_takes_writes(managed)) {
        SimTime met_ns = conditions_due_ns(cluster, managed, gauge, step->conditions);
        SimTime used_ns = spares_empty(cluster, step) ? fill_due_ns(gauge, gauge->total, true, 1) : met_ns;
        return MAX(met_ns, used_ns);
    }
    SimTime first_ns = step->kind == LIFE_TRANSITION ? SIM_NEVER : gauge->now_ns;
    for (size_t i = 0; i < step->transition_count; i++) {
        SimTime own_ns = conditions_due_ns(cluster, managed, gauge, step->transitions[i].conditions);
        if (own_ns < first_ns)
            *next = &managed->policy->steps[step->transitions[i].to];
        first_ns = MIN(first_ns, own_ns);
    }
    return first_ns;
}

/* By the offered writes, which is the earliest: the shard may take them again at any time. */
static Fill fill_of(const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    double bytes = shard_live_bytes(cluster, id), bytes_s = shard->offered.growth_bytes_s;
    double document_bytes = cluster_data(cluster, shard->data)->request_bytes;
    return (Fill){ bytes * shard->compression, bytes_s * shard->compression, bytes / document_bytes,
                   bytes_s / document_bytes };
}

SimTime due_ns(const Cluster *cluster, const Managed *managed, const LifecycleStep **next)
{
    Gauge gauge = { .now_ns = cluster_now(cluster) };
    if (!due_depends_on_size(cluster, managed->step))
        return due_by_gauge_ns(cluster, managed, &gauge, next);
    const GArray *shards = cluster_data(cluster, managed->data)->shards;
    g_autofree Fill *fills = g_new(Fill, shards->len);
    for (uint32_t number = 0; number < shards->len; number++) {
        ShardId id = ids_at(shards, number);
        if (id == ID_NONE)
            continue;
        Fill fill = fills[gauge.shard_count++] = fill_of(cluster, id);
        gauge.total = (Fill){ gauge.total.bytes + fill.bytes, gauge.total.bytes_s + fill.bytes_s,
                              gauge.total.documents + fill.documents, gauge.total.documents_s + fill.documents_s };
        gauge.held_up |=
            fill.bytes_s > 0 && !cluster_shard(cluster, id)->writable && gauge.now_ns > MAX(managed->made_ns, 0);
    }
    gauge.shards = fills;
    return due_by_gauge_ns(cluster, managed, &gauge, next);
}

/* The delay is drawn from the poll's time, so it does not matter which polls are looked at. */
static SimTime delayed_ns(const Cluster *cluster, const Managed *managed, SimTime poll_ns)
{
    const Polling *polling = &cluster->lifecycles->polling;
    if (polling->jitter == 0 || poll_ns == SIM_NEVER)
        return poll_ns;
    uint64_t draw = random_hash(cluster->seed + managed->number, "jitter", (uint64_t)poll_ns);
    return sim_after(poll_ns, (SimTime)((double)(draw % (uint64_t)polling->interval_ns) * polling->jitter));
}

SimTime due_poll_ns(const Cluster *cluster, const Managed *managed, SimTime from_ns)
{
    const Polling *polling = &cluster->lifecycles->polling;
    if (polling->interval_ns == 0 || from_ns == SIM_NEVER)
        return from_ns;
    if (from_ns > SIM_NEVER / 2)
        return SIM_NEVER;
    from_ns = MAX(from_ns, managed->polled_ns + 1);
    SimTime origin_ns = polling->counts_from_creation ? managed->made_ns : 0;
    SimTime late_ns = (from_ns - origin_ns) % polling->interval_ns;
    SimTime last_ns = from_ns - late_ns - (late_ns < 0 ? polling->interval_ns : 0);
    SimTime poll_ns = delayed_ns(cluster, managed, last_ns);
    if (poll_ns >= from_ns && last_ns > managed->made_ns)
        return poll_ns;
    return delayed_ns(cluster, managed, sim_after(last_ns, polling->interval_ns));
}
