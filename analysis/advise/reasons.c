#include "analysis/advise/reasons.h"

#include "models/cluster/advisor.h"
#include "models/cluster/policy.h"
#include "sim/util/each.h"

const Trial *nearest_miss(const Trials *trials)
{
    const Trial *nearest = trials->untreated;
    EACH_POINTER (trials->all, const Trial, trial)
        if (!trial->harm && trial->gap < nearest->gap - 1e-4)
            nearest = trial;
    return nearest == trials->untreated ? NULL : nearest;
}

bool scenario_is_placed(const Scenario *scenario)
{
    for (size_t i = 0; i < scenario->data_count; i++)
        if (!scenario->data[i].placement.row_starts)
            return false;
    return true;
}

static const char *reason_of_kind(const Trials *trials, ChangeKind kind)
{
    static const struct {
        const char *subject, *if_none;
    } words[CHANGE_KINDS] = {
        [CHANGE_MOVES] = { "Moves", "no move that the system accepts would bring the lines nearer" },
        [CHANGE_SETTING] = { "Settings", "none that is safe to change bears on these lines" },
        [CHANGE_NODES] = { "Nodes", "there is none to copy, or no time at which one could join" },
    };
    const Trial *best = NULL;
    unsigned count = 0;
    EACH_POINTER (trials->all, const Trial, trial) {
        if (remedy_amount(trial->remedy, kind) == 0)
            continue;
        count++;
        best = !best || trial->gap < best->gap ? trial : best;
    }
    if (!best)
        return arena_printf(trials->arena, "%s: %s.", words[kind].subject, words[kind].if_none);
    const char *fate = best->harm                                  ? best->harm
                       : best->gap < trials->untreated->gap - 1e-4 ? "the lines come nearer, but do not hold"
                                                                   : "the lines come no nearer";
    return arena_printf(trials->arena, "%s: %u plan%s tried, and with the best %s.", words[kind].subject, count,
                        count == 1 ? " was" : "s were", fate);
}

/* A node's own value hides the cluster's, and most cannot be changed while it runs. */
static void blame_own_values(const Trials *trials, GPtrArray *reasons)
{
    const Scenario *scenario = trials->aim.scenario;
    const Trial *nearest = nearest_miss(trials);
    const json_t *summary = json_array_get((nearest ? nearest : trials->untreated)->summaries, 0);
    const char *key = json_string_value(json_object_get(summary, "bottleneck"));
    if (!key || !(aim_symptoms(trials->aim, summary) & SYMPTOM_SLOW))
        return;
    for (size_t i = 0; i < scenario->node_count; i++) {
        if (settings_find(scenario->nodes[i].settings, key)) {
            g_ptr_array_add(reasons, arena_printf(trials->arena,
                                                  "%s sets the pace, and some nodes have their own value, which may "
                                                  "still hold it back. Try a higher one in those nodes' settings.",
                                                  key));
            return;
        }
    }
}

GPtrArray *reasons_for_failure(const Trials *trials, unsigned kinds)
{
    const Scenario *scenario = trials->aim.scenario;
    GPtrArray *reasons = arena_list(trials->arena);
    if (trial_mean(trials->untreated, "data_loss") > 0 || trial_mean(trials->untreated, "lost_shards") > 0)
        g_ptr_array_add(reasons, "Data is lost in this run. Only more copies, a wider spread or a backup mends that.");
    blame_own_values(trials, reasons);
    for (ChangeKind kind = 0; kind < CHANGE_KINDS; kind++) {
        const char *reason = NULL;
        if (!(kinds >> kind & 1))
            reason = arena_printf(trials->arena, "--allow leaves out %s.", change_kind_names[kind]);
        else if (kind != CHANGE_NODES && !((const PolicyType *)scenario->system->policy)->advisor)
            reason = arena_printf(trials->arena, "This policy proposes no %s.", change_kind_names[kind]);
        else
            reason = reason_of_kind(trials, kind);
        g_ptr_array_add(reasons, (char *)reason);
    }
    if (kinds >> CHANGE_MOVES & 1 && trials->seeds > 1 && !scenario_is_placed(scenario))
        g_ptr_array_add(reasons, "Each seed places the data in its own way, so no list of moves fits them all. Give a "
                                 "placement, as import does, or use one seed.");
    g_ptr_array_add(reasons,
                    "Fewer copies, weaker awareness or isolation, and looser limits on disks are never tried.");
    return reasons;
}
