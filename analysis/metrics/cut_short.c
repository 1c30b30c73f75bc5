#include "analysis/metrics/cut_short.h"

#include <math.h>

bool scenario_never_rests(const Scenario *scenario)
{
    bool goes_on = scenario->fault_count + scenario->recorded_fault_count > 0;
    for (const DataSpec *data = scenario->data; data < scenario->data + scenario->data_count; data++)
        goes_on |= data->lifecycle && data->lifecycle->is_stream;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++) {
        const LifecycleSpec *lifecycle = event->kind == EVENT_CREATE_DATA ? event->create_data.data.lifecycle : NULL;
        goes_on |= event->times == 0 || (lifecycle && lifecycle->is_stream);
    }
    return goes_on && scenario->duration_ns != SIM_NEVER;
}

static bool is_unsettled(const Totals *totals)
{
    return totals->outcome == OUTCOME_MOVING || totals->outcome == OUTCOME_CYCLING;
}

/* Results of 0.3.0 have no count of the copies, but a null time says as much. */
static bool is_recovering(const Record *record, G_GNUC_UNUSED const Scenario *scenario)
{
    return isnan(record->totals.recovery_s) && record->totals.repairable_copies != 0;
}

static bool is_rebuilding(const Record *record, const Scenario *scenario)
{
    return is_recovering(record, scenario) && is_unsettled(&record->totals);
}

static bool repeats_outages(const Scenario *scenario)
{
    bool repeats = false;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        repeats |= event->times == 0 && (event->kind == EVENT_FAIL || event->kind == EVENT_PARTITION ||
                                         event->kind == EVENT_ROLLING_RESTART);
    return repeats && scenario->duration_ns != SIM_NEVER;
}

/* Under outages that come and go, a sum is asked of the period, and one of them may straddle any end of it. */
static bool is_amid_outages(const Totals *totals, const Scenario *scenario)
{
    return (totals->faults > 0 || repeats_outages(scenario)) && totals->outcome == OUTCOME_MOVING &&
           isnan(totals->first_loss_s);
}

static bool is_degraded(const Record *record, const Scenario *scenario)
{
    const Totals *totals = &record->totals;
    bool has_lost_copies =
        totals->lost_shards > 0 || (totals->quorum_lost_shards > 0 && totals->unavailable_shards > 0);
    return (is_recovering(record, scenario) || has_lost_copies) && !is_amid_outages(totals, scenario);
}

static bool is_unavailable(const Record *record, const Scenario *scenario)
{
    return record->totals.unavailable_shards > 0 && !is_amid_outages(&record->totals, scenario);
}

static bool is_blocked(const Record *record, const Scenario *scenario)
{
    return record->totals.write_blocks > 0 && !is_amid_outages(&record->totals, scenario);
}

/* A run without a duration stands for all time, while one with a duration counts the work of just that time. */
static bool never_settled(const Record *record, const Scenario *scenario)
{
    return scenario->duration_ns == SIM_NEVER && is_unsettled(&record->totals);
}

static bool is_copying(const Record *record, const Scenario *scenario)
{
    bool has_transfers = g_array_index(record->samples, Sample, record->samples->len - 1).transfers > 0;
    return never_settled(record, scenario) ||
           ((has_transfers || is_rebuilding(record, scenario)) && !scenario_never_rests(scenario));
}

static const struct {
    const char *const *keys;
    bool (*holds)(const Record *record, const Scenario *scenario);
    const char *words;
} endings[] = {
    { (const char *const[]){ "longest_recovery", NULL }, is_recovering, "a recovery" },
    { (const char *const[]){ "last_rebuild_time", NULL }, is_rebuilding, "a recovery" },
    { (const char *const[]){ "degraded_time", NULL }, is_degraded, "a time with copies missing" },
    { (const char *const[]){ "unavailable_time", "unserved_bytes", NULL }, is_unavailable, "an outage" },
    { (const char *const[]){ "write_blocked_time", "unserved_bytes", NULL }, is_blocked, "a block on writes" },
    { (const char *const[]){ "slow_time", "disk_busy_time", "nic_busy_time", NULL }, is_copying, "its copying" },
    { (const char *const[]){ "end_time", "moves", "moved_bytes", "rebuilds", "rebuilt_bytes", "cancelled_bytes",
                             "wasted_moves", "leader_transfers", "crossing_bytes", "traffic_cost", "limits", "holds",
                             NULL },
      never_settled, "its work" },
};

const char *cut_short_by(const char *key, const Record *record, const Scenario *scenario)
{
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_strv_contains(endings[i].keys, key) && endings[i].holds(record, scenario))
            return endings[i].words;
    return NULL;
}
