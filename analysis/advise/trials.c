#include "analysis/advise/trials.h"

#include "models/cluster/advisor.h"
#include "sim/util/each.h"

static const char *const *overrides_of(const Trials *trials, Remedy remedy, Arena *arena)
{
    GPtrArray *all = arena_list(arena);
    if (trials->lines)
        g_ptr_array_add(all, (char *)trials->lines);
    for (const char *const *event = remedy_overrides(remedy, trials->aim.scenario, arena); *event; event++)
        g_ptr_array_add(all, (char *)*event);
    g_ptr_array_add(all, NULL);
    return (const char *const *)all->pdata;
}

Scenario *trials_load(Trials *trials, Remedy remedy, GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    return original_load(trials->original, overrides_of(trials, remedy, scratch), NULL, error);
}

/* Copying is counted when it ends, so a line that wants less of it can be met by leaving it unfinished. */
static bool puts_copying_off(Aim aim, Remedy remedy, const json_t *summary, const json_t *before)
{
    return summary_has_outcome(summary, OUTCOME_MOVING) && aim_symptoms(aim, before) & SYMPTOM_CHURN &&
           (remedy_temporary_settings(remedy) > 0 ||
            summary_figure(summary, "unassigned_copies") > summary_figure(before, "unassigned_copies"));
}

static const char *harm_of(Aim aim, const Trial *trial, const json_t *summary, const json_t *before)
{
    const char *harm = remedy_harm(summary, before);
    if (harm)
        return harm;
    bool has_moves = remedy_amount(trial->remedy, CHANGE_MOVES) > 0;
    if (has_moves && summary_has_outcome(summary, OUTCOME_MOVING))
        return "the cluster is still moving when the run ends, so the moves may yet be undone";
    if (!has_moves && remedy_concedes(trial->remedy) && remedy_starves_a_node(summary, before))
        return "the balancer only leaves its work undone";
    if (puts_copying_off(aim, trial->remedy, summary, before))
        return "the copying is only put off until after the run ends";
    /* Figures that are read off a cluster in endless motion hold by chance. */
    return trial->gap == 0 && summary_has_outcome(summary, OUTCOME_CYCLING) ? "the balancer never rests" : NULL;
}

static void judge(const Trials *trials, Trial *trial, const json_t *summaries, size_t first)
{
    *trial = (Trial){ trial->remedy, .summaries = arena_json(trials->arena, json_array()) };
    for (size_t seed = 0; seed < trials->seeds; seed++) {
        json_array_append(trial->summaries, json_array_get(summaries, first + seed));
        trial->gap += aim_gap(trials->aim, json_array_get(summaries, first + seed)) / (double)trials->seeds;
    }
    EACH_ELEMENT (trial != trials->untreated ? trial->summaries : NULL, summary)
        if (!trial->harm)
            trial->harm =
                harm_of(trials->aim, trial, summary, json_array_get(trials->untreated->summaries, summary_index));
}

/* A new one has failed until it is judged. `variants` and `pending` get it if it can be run. */
static Trial *find_or_add(Trials *trials, Remedy remedy, GPtrArray *variants, GPtrArray *pending)
{
    g_autoptr(Arena) scratch = arena_new();
    VariantSpec spec = { overrides_of(trials, remedy, scratch), .is_candidate = true };
    g_autofree char *key = g_strjoinv("\n", (char **)spec.overrides);
    Trial *trial = g_hash_table_lookup(trials->known, key);
    if (trial)
        return trial;
    trial = arena_copy(trials->arena, &(Trial){ remedy, NULL, "it cannot be run", .gap = INFINITY }, 1, sizeof *trial);
    g_hash_table_insert(trials->known, arena_text(trials->arena, key), trial);
    g_ptr_array_add(trials->all, trial);
    if (!trials->untreated)
        trials->untreated = trial;
    if (trials->error)
        return trial;
    g_autoptr(GError) cause = NULL;
    const Variant *variant = variant_new(trials->original, &spec, NULL, &cause);
    if (variant) {
        g_ptr_array_add(variants, (void *)variant);
        g_ptr_array_add(pending, trial);
    } else if (trial == trials->untreated) {
        trials->error = g_steal_pointer(&cause);
    }
    return trial;
}

GPtrArray *trials_run(Trials *trials, const GArray *remedies)
{
    GPtrArray *found = arena_list(trials->arena);
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    EACH_ITEM (remedies, const Remedy, remedy)
        g_ptr_array_add(found, find_or_add(trials, *remedy, variants, pending));
    if (variants->len == 0)
        return found;
    g_autoptr(json_t) summaries = runner_collect(trials->runner, (const Variant *const *)variants->pdata, variants->len,
                                                 trials->first_seed, trials->seeds, &trials->error);
    trials->runs += variants->len * trials->seeds;
    for (guint i = 0; summaries && i < pending->len; i++)
        judge(trials, pending->pdata[i], summaries, i * trials->seeds);
    return found;
}

Trial *trials_run_one(Trials *trials, Remedy remedy)
{
    g_autoptr(GArray) remedies = g_array_new(FALSE, FALSE, sizeof(Remedy));
    return trials_run(trials, g_array_append_val(remedies, remedy))->pdata[0];
}

double trial_mean(const Trial *trial, const char *key)
{
    double sum = 0;
    EACH_ELEMENT (trial->summaries, summary)
        sum += summary_figure(summary, key);
    return sum / (double)json_array_size(trial->summaries);
}

double trial_copies(const Trial *trial)
{
    double copies = 0;
    EACH_ELEMENT (json_object_get(json_array_get(trial->summaries, 0), "nodes"), node)
        copies += summary_figure(node, "copies");
    return copies;
}

double trial_copied_bytes(const Trial *trial)
{
    return trial_mean(trial, "moved_bytes") + trial_mean(trial, "rebuilt_bytes") + trial_mean(trial, "cancelled_bytes");
}
