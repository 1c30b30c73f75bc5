#include "analysis/audit/conduct.h"

#include "analysis/audit/harm.h"
#include "analysis/audit/schedule.h"
#include "analysis/audit/survey.h"
#include "models/cluster/policy.h"
#include "sim/util/each.h"

static const char *default_lines(const Scenario *scenario, Arena *arena)
{
    const char *mark = ((const PolicyType *)scenario->system->policy)->high_watermark;
    return arena_printf(arena, "expect=[data_loss == 0, unassigned_copies == 0, last_recovery_time != null%s]",
                        mark ? arena_printf(arena, ", " WATERMARKS_KEY ".%s == null", mark) : "");
}

static bool load(Audit *audit, GError **error)
{
    Scenario *scenario = original_load_to_judge(audit->original, "audit", default_lines, &audit->default_lines, error);
    audit->scenario = arena_own(audit->arena, scenario, (GDestroyNotify)scenario_free);
    g_autoptr(Expectations) expectations = scenario ? expectations_new(scenario, error) : NULL;
    return expectations != NULL;
}

Audit *audit_new(Original *original, const AuditRequest *request, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(Audit) audit = arena_alloc(arena, 1, sizeof *audit);
    *audit = (Audit){ *request,
                      original,
                      .notes = arena_list(arena),
                      .failures = arena_list(arena),
                      .lines_failed_before = arena_list(arena),
                      .first_at_ns = SIM_NEVER,
                      .follow_ns = SIM_NEVER,
                      .arena = arena };
    if (!load(audit, error))
        return NULL;
    for (size_t i = 0; i < audit->scenario->notes.count; i++)
        g_ptr_array_add(audit->notes, (char *)audit->scenario->notes.items[i]);
    if (request->seeds == 0) {
        audit->request.first_seed = audit->scenario->seed;
        audit->request.seeds = 1;
    }
    return g_steal_pointer(&audit);
}

void audit_free(Audit *audit)
{
    EACH_POINTER (audit->failures, const Failure, failure)
        json_decref(failure->summary);
    arena_free(audit->arena);
}

/* The runs of one seed. */
typedef struct {
    Audit *audit;
    Runner *runner;
    uint64_t seed;
    Survey survey;
    GHashTable *variants; /* of all seeds, by their overrides */
    Arena *arena;         /* of the seed's summaries */
} Round;

static const Variant *find_variant(Round *round, Failure *failure, GError **error)
{
    Audit *audit = round->audit;
    GPtrArray *overrides = arena_list(audit->arena);
    if (audit->default_lines)
        g_ptr_array_add(overrides, (char *)audit->default_lines);
    schedule_set_end(overrides, &audit->request, audit->scenario, round->survey.at_ns, audit->arena);
    g_ptr_array_add(overrides, (char *)failure->event);
    g_ptr_array_add(overrides, NULL);
    failure->overrides = (const char *const *)overrides->pdata;
    g_autofree char *key = g_strjoinv("\n", (char **)overrides->pdata);
    const Variant *variant = g_hash_table_lookup(round->variants, key);
    if (!variant) {
        variant = variant_new(audit->original, &(VariantSpec){ failure->overrides, .is_candidate = true }, NULL, error);
        g_hash_table_insert(round->variants, arena_text(audit->arena, key), (Variant *)variant);
    }
    return variant;
}

/* Runs each set of nodes once, and gives the failures their summaries. */
static bool run_failures(Round *round, GError **error)
{
    GArray *failures = round->survey.failures;
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    guint *positions = arena_alloc(round->arena, failures->len, sizeof *positions);
    for (guint i = 0; i < failures->len; i++) {
        const Variant *variant = find_variant(round, &g_array_index(failures, Failure, i), error);
        if (!variant)
            return false;
        if (!g_ptr_array_find(variants, variant, &positions[i])) {
            positions[i] = variants->len;
            g_ptr_array_add(variants, (Variant *)variant);
        }
    }
    const AuditRequest *request = &round->audit->request;
    runner_foresee(round->runner, variants->len * (request->first_seed + request->seeds - 1 - round->seed));
    json_t *summaries =
        runner_collect(round->runner, (const Variant *const *)variants->pdata, variants->len, round->seed, 1, error);
    for (guint i = 0; i < failures->len; i++)
        g_array_index(failures, Failure, i).summary = json_array_get(summaries, positions[i]);
    return arena_json(round->arena, summaries) != NULL;
}

/* `known` holds the audit's failures by kind and name. */
static void keep_worst(Round *round, Failure tried, GHashTable *known)
{
    Audit *audit = round->audit;
    harm_note_earlier_losses(tried.summary, round->survey.losses);
    tried.verdict = harm_verdict(tried.summary, audit);
    tried.seed = round->seed;
    tried.at_ns = round->survey.at_ns;
    g_autofree char *key = g_strjoin("\n", tried.kind, tried.failed, NULL);
    Failure *kept = g_hash_table_lookup(known, key);
    if (!kept) {
        kept = arena_alloc(audit->arena, 1, sizeof *kept);
        g_hash_table_insert(known, arena_text(audit->arena, key), kept);
        g_ptr_array_add(audit->failures, kept);
    }
    tried.seeds = ++kept->seeds;
    tried.seeds_held = kept->seeds_held += tried.verdict == VERDICT_HOLDS;
    tried.loses_masters = kept->loses_masters |= tried.loses_masters;
    if (!kept->summary || tried.verdict > kept->verdict ||
        (tried.verdict == kept->verdict && harm_compare(tried.summary, kept->summary) < 0)) {
        json_decref(kept->summary);
        *kept = tried;
        json_incref(kept->summary);
    }
}

static void note_lines_failed_before(Round *round)
{
    const Survey *survey = &round->survey;
    for (guint line = 0; line < survey->messages->len; line++) {
        bool always_fails = survey->messages->pdata[line] != NULL;
        EACH_ITEM (survey->failures, const Failure, failure)
            always_fails &= json_is_string(json_array_get(json_object_get(failure->summary, "expect_failures"), line));
        if (always_fails)
            g_ptr_array_add(round->audit->lines_failed_before, survey->messages->pdata[line]);
    }
}

static bool run_seed(Round *round, GHashTable *known, GError **error)
{
    Audit *audit = round->audit;
    Survey *survey = &round->survey;
    if (!survey_take(audit, round->seed, runner_watch(round->runner), survey, error))
        return false;
    SimTime follow_ns = schedule_follow(&audit->request, audit->scenario, survey->at_ns);
    audit->first_at_ns = MIN(audit->first_at_ns, survey->at_ns);
    audit->last_at_ns = MAX(audit->last_at_ns, survey->at_ns);
    audit->follow_ns = MIN(audit->follow_ns, follow_ns);
    if (!run_failures(round, error))
        return false;
    EACH_ITEM (survey->failures, const Failure, failure)
        keep_worst(round, *failure, known);
    if (!audit->nodes) {
        audit->nodes = survey->nodes;
        note_lines_failed_before(round);
    }
    return true;
}

static int compare_failures(const void *left, const void *right)
{
    return harm_compare((*(Failure *const *)left)->summary, (*(Failure *const *)right)->summary);
}

bool audit_run(Audit *audit, Runner *runner, GError **error)
{
    GHashTable *variants = arena_table(audit->arena), *known = arena_table(audit->arena);
    for (size_t i = 0; i < audit->request.seeds; i++) {
        g_autoptr(Arena) arena = arena_new();
        Round round = { audit, runner, audit->request.first_seed + i, .variants = variants, .arena = arena };
        if (!run_seed(&round, known, error))
            return false;
    }
    g_ptr_array_sort(audit->failures, compare_failures); /* which is stable */
    return true;
}
