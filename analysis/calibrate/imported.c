/* Calibration as the last step of an import. */
#include <string.h>

#include "analysis/calibrate/calibration.h"
#include "models/systems.h"
#include "sim/util/each.h"

#define MOST_ERROR 0.25
#define NOT_USED "the records of recoveries are not used: %s"

static void change_node(ImportedNode *node, const Change *change)
{
    if (change->kind == CHANGE_NODE_SETTING)
        json_object_set_new(node->settings, change->key, json_string(change->text));
    else if (change->kind == CHANGE_NIC)
        node->nic_bytes_s = change->value;
    else if (g_str_equal(change->key, "read"))
        node->read_bytes_s = change->value;
    else
        node->write_bytes_s = change->value;
}

/* The scenario has an entry for each of the imported nodes, in their order, and no uplinks. */
static void apply(ImportedCluster *imported, const Scenario *scenario, const Calibration *calibration)
{
    imported_fact(imported, "%u recorded recoveries are predicted with a median error of %.1f%% (%.1f%% without a fit)",
                  calibration->timed_count, 100 * calibration->error_after, 100 * calibration->error_before);
    EACH_ITEM (calibration->changes, const Change, change) {
        imported_fact(imported, "fitted to them: %s = %s%s", change->name, change->text,
                      change->is_lower_bound ? " (a lower bound)" : "");
        if (!change->entries) {
            json_object_set_new(imported->settings, change->key, json_string(change->text));
            continue;
        }
        EACH_POINTER (change->entries, const NodeSpec, spec)
            change_node(imported_node(imported, (unsigned)(spec - scenario->nodes)), change);
    }
    EACH_POINTER (calibration->warnings, const char, warning)
        imported_assume(imported, "%s", warning);
    EACH_POINTER (calibration->undetermined, const char, sentence)
        imported_note(imported, "%s", sentence);
}

static void use_aliases(ImportedCluster *imported)
{
    EACH_ITEM (imported->recoveries->list, Recovery, record) {
        record->source = record->source ? imported_alias(imported, "node", record->source) : NULL;
        record->target = imported_alias(imported, "node", record->target);
    }
}

static const char *objection(const ImportedCluster *imported, const Calibration *calibration)
{
    if (calibration->error_after >= calibration->error_before)
        return "a fit predicts them no better";
    if (calibration->error_after > MOST_ERROR)
        return "a fit predicts them poorly; `shardsim calibrate` says more";
    if (calibration->misses_latest)
        return "a fit does not predict the latest of them; `shardsim calibrate` says more";
    /* The limit may have been lower when they ran, and the hardware would get the blame. */
    EACH_ITEM (calibration->changes, const Change, change)
        if (calibration->guesses_cause && change->entries && !imported->recoveries->format->counts_region_sizes)
            return "they have no throttle times to tell a slow disk from an earlier limit; add GET _recovery";
    return NULL;
}

void calibrate_imported(ImportedCluster *imported)
{
    const Recoveries *recoveries = imported->recoveries;
    if (recoveries->list->len == 0 || imported->has_broken_records)
        return;
    if (!recoveries->format->counts_region_sizes)
        use_aliases(imported);
    g_autofree char *yaml = imported_to_bare_yaml(imported, systems);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario =
        scenario_parse(yaml, strlen(yaml), "the import", &(ScenarioOptions){ .systems = systems }, &error);
    if (!scenario) /* the import itself says why */
        return;
    g_autoptr(Arena) arena = arena_new();
    const Calibration *calibration = calibrate(arena, scenario, recoveries, imported->has_cluster_settings, &error);
    if (!calibration) {
        const char *own_name = g_str_has_prefix(error->message, "calibrate: ") ? "calibrate: " : "";
        imported_note(imported, NOT_USED, error->message + strlen(own_name));
        return;
    }
    EACH_POINTER (calibration->contradictions, const char, sentence)
        imported_note(imported, "%s", sentence);
    const char *why_not = objection(imported, calibration);
    if (why_not)
        imported_note(imported, NOT_USED, why_not);
    else
        apply(imported, scenario, calibration);
}
