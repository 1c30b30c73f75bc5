#include "analysis/studies/runner/variant.h"

#include <string.h>

#include "analysis/metrics/cut_short.h"
#include "analysis/metrics/summary.h"
#include "analysis/studies/statistics/standing.h"

static const char *text_of(const json_t *order, const char *key)
{
    return json_string_value(json_object_get(order, key));
}

static void refuse(const json_t *order, const GError *cause, GError **error)
{
    const char *label = text_of(order, "label");
    if (label && *label && !strstr(cause->message, label))
        g_set_error(error, cause->domain, cause->code, "%s (at %s)", cause->message, label);
    else
        g_set_error_literal(error, cause->domain, cause->code, cause->message);
}

static bool load(LoadedVariant *loaded, Original *original, json_t *order, GError **error)
{
    variant_unload(loaded);
    g_autoptr(GPtrArray) overrides = g_ptr_array_new();
    EACH_ELEMENT (json_object_get(order, "set"), assignment)
        g_ptr_array_add(overrides, (char *)json_string_value(assignment));
    g_ptr_array_add(overrides, NULL);
    g_autoptr(GError) cause = NULL;
    loaded->scenario = original_load(original, (const char *const *)overrides->pdata, text_of(order, "policy"), &cause);
    loaded->expectations = loaded->scenario ? expectations_new(loaded->scenario, &cause) : NULL;
    if (!loaded->expectations) {
        refuse(order, cause, error);
        variant_unload(loaded);
        return false;
    }
    loaded->order = json_incref(order);
    return true;
}

/* Of the loaded scenario, and of the variant's own plug-in. The caller frees it. */
static char *digest_of_files(const LoadedVariant *loaded, Original *original)
{
    const Plugin *plugin = NULL;
    original_find_policy(original, text_of(loaded->order, "policy"), &plugin, NULL);
    g_autofree char *of_scenario = scenario_digest(loaded->scenario);
    return g_strconcat(of_scenario, plugin ? plugin->digest : NULL, NULL);
}

/* A plug-in or an installation keeps a state of its own, which a fork may not copy. */
static bool can_branch(const Original *original, const VariantSpec *spec)
{
    const char *policy = spec->policy ? spec->policy : original->request.policy;
    return !original->upstream && !spec->forcing && (!policy || g_str_equal(policy, PLUGIN_STOCK));
}

const Variant *variant_new(Original *original, const VariantSpec *spec, Scenario **scenario, GError **error)
{
    Arena *arena = original->arena;
    json_t *overrides = json_array();
    for (const char *const *assignment = spec->overrides; assignment && *assignment; assignment++)
        json_array_append_new(overrides, json_text(*assignment));
    json_t *order =
        arena_json(arena, json_pack("{so so so sO? sb sb}", "set", overrides, "policy", json_text(spec->policy),
                                    "label", json_text(spec->label), "tags", spec->tags, "is_candidate",
                                    spec->is_candidate, "omits_nodes", spec->omits_nodes));
    if (spec->forcing)
        json_object_set(order, "forcing", spec->forcing);
    LoadedVariant loaded = { 0 };
    if (!load(&loaded, original, order, error))
        return NULL;
    g_autofree char *files = digest_of_files(&loaded, original);
    json_object_set_new(order, "files", json_string(files));
    g_autofree char *text = json_to_text(order, false);
    Variant variant = {
        order,
        arena_own(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1), g_free),
        can_branch(original, spec) ? scenario_junctions(loaded.scenario, arena) : arena_array(arena, sizeof(Junction)),
    };
    if (scenario)
        *scenario = g_steal_pointer(&loaded.scenario);
    variant_unload(&loaded);
    return arena_copy(arena, &variant, 1, sizeof variant);
}

bool variant_load(LoadedVariant *loaded, Original *original, json_t *order, GError **error)
{
    if (json_equal(loaded->order, order))
        return true;
    if (!load(loaded, original, order, error))
        return false;
    g_autofree char *files = digest_of_files(loaded, original);
    if (g_str_equal(files, text_of(order, "files")))
        return true;
    variant_unload(loaded);
    return input_error(original->request.path, error,
                       "a plug-in, or a file that the scenario names, is not as it was when the study began");
}

void variant_unload(LoadedVariant *loaded)
{
    expectations_free(loaded->expectations);
    scenario_free(loaded->scenario);
    json_decref(loaded->order);
    *loaded = (LoadedVariant){ 0 };
}

static char *missed_deadline(const Scenario *scenario, const Expectation *line, const json_t *summary)
{
    const char *shortfall = standing_endless(summary, line->key);
    if (!shortfall || (line->comparison != COMPARE_LT && line->comparison != COMPARE_LE))
        return NULL;
    for (size_t i = 0; i < scenario->expectation_count; i++)
        if (standing_is_allowed_by(summary, &scenario->expectations[i]))
            return NULL;
    return source_location_message(line->location, "expect failed: %s; the run %s, so that time has no end", line->line,
                                   shortfall);
}

static json_t *failures_json(const LoadedVariant *loaded, const Record *record, const json_t *summary)
{
    const Scenario *scenario = loaded->scenario;
    json_t *failures = json_array();
    for (size_t line = 0; line < scenario->expectation_count; line++) {
        g_autofree char *failure = record ? expectations_line_failure(loaded->expectations, line, record)
                                          : g_strdup(text_of(summary, "error"));
        if (!failure && json_is_true(json_object_get(loaded->order, "is_candidate")))
            failure = missed_deadline(scenario, &scenario->expectations[line], summary);
        json_array_append_new(failures, json_text(failure));
    }
    g_autofree char *skipped = record ? expectations_omission(loaded->expectations, record) : NULL;
    if (skipped)
        json_array_append_new(failures, json_text(skipped));
    return failures;
}

/* So that a search does not take such a figure for a low one. */
static void list_figures_cut_short(json_t *summary, const Record *record, const Scenario *scenario)
{
    for (const Metric *metric = metrics; metric->key; metric++)
        if (cut_short_by(metric->key, record, scenario))
            json_array_append_new(json_member(summary, "cut_short", json_array), json_string(metric->key));
}

char *variant_summary(const LoadedVariant *loaded, uint64_t seed, const Record *record, const GError *cause,
                      GError **error)
{
    if (!record && (cause->domain != INPUT_ERROR || cause->code == INPUT_ERROR_POLICY)) {
        refuse(loaded->order, cause, error);
        return NULL;
    }
    const Scenario *scenario = loaded->scenario;
    bool omits_nodes = json_is_true(json_object_get(loaded->order, "omits_nodes"));
    g_autoptr(json_t) summary =
        record ? (omits_nodes ? summary_without_nodes : summary_new)(record)
               : summary_of_unstarted(scenario->name, scenario->system->name, seed, cause->message);
    json_object_update(summary, json_object_get(loaded->order, "tags"));
    if (record && json_is_true(json_object_get(loaded->order, "is_candidate")))
        list_figures_cut_short(summary, record, scenario);
    json_object_set_new(summary, "expect_failures", failures_json(loaded, record, summary));
    return json_to_text(summary, false);
}
