#include "analysis/audit/survey.h"

#include "analysis/audit/domains.h"
#include "analysis/audit/schedule.h"

typedef struct {
    Audit *audit;
    Survey *survey;
    GError *refusal;
} Surveyor;

static void inspect(Cluster *cluster, void *context)
{
    Surveyor *surveyor = context;
    Survey *survey = surveyor->survey;
    if (survey->at_ns == SIM_NEVER) /* after all that is due at this instant */
        survey->at_ns = (cluster_now(cluster) / SIM_SECOND + 1) * SIM_SECOND;
    const Totals *totals = &cluster->record->totals;
    survey->losses =
        (EarlierLosses){ totals->shards_ever_lost, totals->quorum_lost_shards, (double)cluster->lost_copies };
    survey->nodes = domains_list_nodes(cluster, surveyor->audit->arena);
    survey->failures = domains_list_failures(surveyor->audit, cluster, survey->at_ns, &surveyor->refusal);
}

static Scenario *load(const Audit *audit, SimTime at_ns, GError **error)
{
    const Scenario *scenario = audit->scenario;
    GPtrArray *overrides = arena_list(audit->arena);
    if (audit->default_lines)
        g_ptr_array_add(overrides, (char *)audit->default_lines);
    if (at_ns == SIM_NEVER)
        schedule_set_end_at_rest(overrides, scenario, audit->arena);
    else
        schedule_set_end(overrides, &audit->request, scenario, at_ns, audit->arena);
    g_ptr_array_add(overrides, NULL);
    return original_load(audit->original, (const char *const *)overrides->pdata, NULL, error);
}

bool survey_take(Audit *audit, uint64_t seed, RunWatch watch, Survey *survey, GError **error)
{
    *survey = (Survey){ schedule_moment(&audit->request, audit->scenario), .messages = arena_list(audit->arena) };
    g_autoptr(Scenario) scenario = load(audit, survey->at_ns, error);
    g_autoptr(Expectations) expectations = scenario ? expectations_new(scenario, error) : NULL;
    if (!expectations)
        return false;
    Surveyor surveyor = { audit, survey, NULL };
    RunOptions options = {
        .seed = seed, .inspect = inspect, .stop_ns = survey->at_ns, .context = &surveyor, .watch = watch
    };
    g_auto(UpstreamWorker) worker = { 0 };
    g_autoptr(Record) record = upstream_run(audit->original->upstream, &worker, scenario, &options, error);
    if (record && surveyor.refusal)
        g_propagate_error(error, g_steal_pointer(&surveyor.refusal));
    g_clear_error(&surveyor.refusal);
    for (size_t line = 0; record && line < scenario->expectation_count; line++)
        g_ptr_array_add(survey->messages,
                        arena_own(audit->arena, expectations_line_failure(expectations, line, record), g_free));
    return record && survey->failures;
}
