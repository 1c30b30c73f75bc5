#include "models/import/elasticsearch/lifecycle/policies.h"

#include "models/import/unmodelled.h"
#include "models/import/yaml_text.h"
#include "models/systems.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

const char *const ilm_phases[] = { "hot", "warm", "cold", "frozen", "delete", NULL };
const char *const ilm_actions[] = { "set_priority",      "unfollow", "rollover", "readonly",   "downsample",
                                    "allocate",          "migrate",  "shrink",   "forcemerge", "searchable_snapshot",
                                    "wait_for_snapshot", "delete",   NULL };

bool policy_is_ism(const json_t *policy)
{
    return json_at(policy, "states") != NULL;
}

json_t *policy_stage(const json_t *policy, const char *name)
{
    const json_t *states = json_at(policy, "states");
    EACH_ELEMENT (states, state)
        if (name && g_strcmp0(json_text_at(state, "name"), name) == 0)
            return state;
    return name ? json_object_get(json_at(policy, "phases"), name) : NULL;
}

json_t *stage_action(const json_t *stage, const char *name)
{
    const json_t *actions = json_at(stage, "actions");
    EACH_ELEMENT (actions, action)
        if (json_object_get(action, name))
            return json_object_get(action, name);
    return json_object_get(actions, name);
}

const char *ism_action_name(json_t *action)
{
    EACH_MEMBER (action, key, options)
        if (!g_str_equal(key, "retry") && !g_str_equal(key, "timeout"))
            return key;
    return NULL;
}

static json_t *stages_of(const json_t *policy)
{
    json_t *stages = json_array(), *phases = json_at(policy, "phases");
    json_array_extend(stages, json_at(policy, "states"));
    EACH_MEMBER (phases, name, phase)
        json_array_append(stages, phase);
    return stages;
}

bool policy_has_action(const json_t *policy, const char *name)
{
    g_autoptr(json_t) stages = stages_of(policy);
    EACH_ELEMENT (stages, stage)
        if (stage_action(stage, name))
            return true;
    return false;
}

double policy_time_ms(const json_t *json, const char *path)
{
    const char *text = json_text_at(json, path);
    double seconds = 0;
    return text && units_parse_seconds_in(UNITS_OF_SETTING, text, &seconds, NULL) ? seconds * 1000 : NAN;
}

/* RolloverConfiguration's max_age=auto. */
static const char *automatic_age(double retention_ms)
{
    return retention_ms <= DAY_MS        ? "1h"
           : retention_ms <= 14 * DAY_MS ? "1d"
           : retention_ms <= 90 * DAY_MS ? "7d"
                                         : "30d";
}

json_t *policy_of_stream_lifecycle(const Ageing *ageing, const json_t *lifecycle)
{
    const char *retention = json_at(lifecycle, "effective_retention") ? "effective_retention" : "data_retention";
    const json_t *given = json_object_get(ageing->imported->settings, "cluster.lifecycle.default.rollover");
    g_autoptr(json_t) usual = json_string("max_age=auto,max_primary_shard_size=50gb,min_docs=1");
    g_auto(GStrv) conditions = imported_split_words(given ? given : usual);
    json_t *rollover = json_object();
    for (char **condition = conditions; *condition; condition++) {
        g_auto(GStrv) parts = g_strsplit(*condition, "=", 2);
        bool is_automatic = g_strcmp0(parts[1], "auto") == 0;
        json_object_set_new(rollover, parts[0],
                            json_text(is_automatic ? automatic_age(policy_time_ms(lifecycle, retention)) : parts[1]));
    }
    json_t *phases = json_pack("{s:{s:{s:o}}}", "hot", "actions", "rollover", rollover);
    if (json_array_size(json_at(lifecycle, "downsampling")) > 0)
        json_object_set_new(json_at(phases, "hot/actions"), "downsample", json_object());
    if (json_text_at(lifecycle, retention))
        json_object_set_new(
            phases, "delete",
            json_pack("{s:O, s:{s:{}}}", "min_age", json_at(lifecycle, retention), "actions", "delete"));
    return arena_json(ageing->arena, json_pack("{s:o}", "phases", phases));
}

static json_t *hours(double ms)
{
    return fmod(ms, HOUR_MS) == 0 ? json_sprintf("%.0fh", ms / HOUR_MS) : json_sprintf("%.0fs", ms / 1000);
}

json_t *policy_with_rollover(const Ageing *ageing, const json_t *policy, double period_ms)
{
    json_t *rolling = arena_json(ageing->arena, json_deep_copy(policy)), *phases = json_at(rolling, "phases");
    json_t *first = policy_stage(rolling, json_text_at(policy, "default_state"));
    if (policy_is_ism(policy)) {
        json_array_append_new(json_member(first, "actions", json_array),
                              json_pack("{s:{s:o}}", "rollover", "min_index_age", hours(period_ms)));
        return rolling;
    }
    /* ILM's ages count from the rollover once there is one. */
    EACH_MEMBER (phases, name, phase)
        if (policy_time_ms(phase, "min_age") > 0)
            json_object_set_new(phase, "min_age", hours(fmax(policy_time_ms(phase, "min_age") - period_ms, 0)));
    json_object_set_new(json_member(json_member(phases, "hot", json_object), "actions", json_object), "rollover",
                        json_pack("{s:o}", "max_age", hours(period_ms)));
    return rolling;
}

const char *policy_written_stage(const Ageing *ageing, const json_t *policy, const char *stage)
{
    return policy_is_ism(policy) ? imported_alias(ageing->imported, "state", stage) : stage;
}

static void alias_text(const Ageing *ageing, json_t *owner, const char *key, const char *kind)
{
    if (json_text_at(owner, key))
        json_object_set_new(owner, key, json_string(imported_alias(ageing->imported, kind, json_text_at(owner, key))));
}

/* Filters name nodes and labels, which the scenario may call otherwise. An empty value lifts a filter. */
static void fit_filters(const Ageing *ageing, json_t *action)
{
    for (const char *const *kind = (const char *const[]){ "require", "include", "exclude", NULL }; *kind; kind++) {
        json_t *filters = json_object_get(action, *kind);
        g_autofree char *prefix = g_strconcat(INDEX_ALLOCATION_KEY, *kind, ".", NULL);
        g_autoptr(json_t) settings = json_object(), fitted = json_object();
        EACH_MEMBER (filters, attribute, value)
            if (json_string_length(value) > 0)
                json_object_set(settings, arena_printf(ageing->arena, "%s%s", prefix, attribute), value);
        EACH_MEMBER (settings, key, value)
            json_object_del(filters, key + strlen(prefix));
        elastic_fit_index_settings(ageing->elastic, settings, fitted);
        EACH_MEMBER (fitted, key, value) {
            g_auto(GStrv) words = imported_split_words(value);
            g_autofree char *joined = g_strjoinv(",", words);
            json_object_set_new(filters, key + strlen(prefix), json_string(joined));
        }
    }
}

static bool is_label(const ImportedCluster *imported, const char *key)
{
    EACH_POINTER (imported->nodes, const ImportedNode, node)
        if (json_object_get(node->labels, key))
            return true;
    return false;
}

/* Without _settings, the import binds each index to the tier that it is on. A policy's filters must lift that. */
static void make_filters_work(const Ageing *ageing, json_t *action)
{
    bool moves = false, is_bound = false;
    for (const char *const *kind = (const char *const[]){ "require", "include", NULL }; *kind; kind++) {
        json_t *filters = json_object_get(action, *kind);
        EACH_MEMBER (filters, key, value) {
            moves |= json_string_length(value) > 0;
            if (json_string_length(value) > 0 && key[0] != '_' && !is_label(ageing->imported, key))
                json_object_set_new(ageing->missing_labels, key, json_true());
        }
    }
    EACH_POINTER (ageing->elastic->drawn, const ListedIndex, index)
        is_bound |= json_object_get(index->data->settings, INDEX_ALLOCATION_KEY "require." TIER_LABEL) &&
                    !json_object_get(index->settings, INDEX_ALLOCATION_KEY "require." TIER_LABEL);
    if (moves && is_bound && !json_at(action, "require/" TIER_LABEL))
        json_object_set_new(json_member(action, "require", json_object), TIER_LABEL, json_string(""));
}

static void tidy_action(const Ageing *ageing, const char *name, json_t *options)
{
    static const char *const names[] = { "snapshot_repository", "repository", "snapshot", "policy" };
    /* A notification's address may hold a token. */
    if (g_str_equal(name, "notification"))
        json_object_clear(options);
    if (ageing->imported->anonymise) {
        if (g_str_equal(name, "alias"))
            json_object_set_new(options, "actions", json_array());
        json_object_del(options, "aliases");
        json_object_del(options, "target_index_name_template");
        json_object_del(options, "rename_pattern");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        alias_text(ageing, options, names[i], strstr(names[i], "repository") ? "repository" : "snapshot");
    if (g_str_has_prefix(name, "allocat")) {
        fit_filters(ageing, options);
        make_filters_work(ageing, options);
    }
}

static void tidy_state(const Ageing *ageing, json_t *state)
{
    const json_t *actions = json_at(state, "actions"), *transitions = json_at(state, "transitions");
    alias_text(ageing, state, "name", "state");
    EACH_ELEMENT (actions, action)
        if (ism_action_name(action))
            tidy_action(ageing, ism_action_name(action), json_object_get(action, ism_action_name(action)));
    EACH_ELEMENT (transitions, transition)
        alias_text(ageing, transition, "state_name", "state");
}

/* An action of ISM goes with its retries, and a transition with its condition. */
static void remove_feature(json_t *json, const char *feature)
{
    json_object_del(json, feature);
    EACH_MEMBER (json, key, value)
        remove_feature(value, feature);
    for (size_t i = json_array_size(json); i-- > 0;) {
        json_t *item = json_array_get(json, i);
        if (g_strcmp0(ism_action_name(item), feature) == 0 || json_object_get(json_at(item, "conditions"), feature))
            json_array_remove(json, i);
        else
            remove_feature(item, feature);
    }
}

/* Only what acts on an index is kept. */
static json_t *tidied(const Ageing *ageing, const json_t *policy)
{
    json_t *tidy = json_object();
    for (const char *const *key = (const char *const[]){ "phases", "default_state", "states", NULL }; *key; key++)
        if (json_at(policy, *key))
            json_object_set_new(tidy, *key, json_deep_copy(json_at(policy, *key)));
    alias_text(ageing, tidy, "default_state", "state");
    json_t *states = json_at(tidy, "states"), *phases = json_at(tidy, "phases");
    EACH_ELEMENT (states, state)
        tidy_state(ageing, state);
    EACH_MEMBER (phases, phase_name, phase) {
        json_t *actions = json_at(phase, "actions");
        EACH_MEMBER (actions, name, options)
            tidy_action(ageing, name, options);
    }
    return tidy;
}

/* The loader itself judges a policy. NULL if it takes it; otherwise the cause, which the caller frees. */
static char *objection_to(const Ageing *ageing, const json_t *policy)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "system: %s\nduration: 1s\nnodes: [{name: n}]\ndata:\n  - name: d\n    lifecycle:\n      policy: ",
                    ageing->imported->system);
    yaml_append_json(text, policy);
    System system = *system_named(systems, ageing->imported->system);
    system.check = NULL;
    ScenarioOptions options = { .systems = (const System *[]){ &system, NULL } };
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_parse(text->str, text->len, "trial", &options, &error);
    return scenario ? NULL : g_strdup(strchr(error->message, ' ') + 1);
}

/* The innermost key of the policy that the objection names, or NULL. */
static const char *find_named_key(json_t *json, const char *objection)
{
    const char *found = NULL;
    EACH_ELEMENT (json, item)
        found = found ? found : find_named_key(item, objection);
    EACH_MEMBER (json, key, value) {
        g_autofree char *word = g_regex_escape_string(key, -1);
        g_autofree char *pattern = g_strdup_printf("(^|[\\s.])%s: [^:]*is not modelled", word);
        found = found ? found : find_named_key(value, objection);
        found = !found && g_regex_match_simple(pattern, objection, 0, 0) ? key : found;
    }
    return found;
}

bool policy_lacks(const Ageing *ageing, const char *action)
{
    return json_object_get(ageing->imported->unmodelled, action) != NULL;
}

static bool fit_to_model(Ageing *ageing, const char *name, json_t *policy, const char *user)
{
    for (;;) {
        g_autofree char *objection = objection_to(ageing, policy);
        if (!objection)
            return true;
        g_autofree char *feature = g_strdup(find_named_key(policy, objection));
        if (!feature) {
            unmodelled_add(ageing->imported, "invalid-policies",
                           "the policy %.200s of %.200s cannot be run, so its indices would be frozen in time: %s",
                           name, user, objection);
            return false;
        }
        unmodelled_add(ageing->imported, feature, "the policy %.200s of %.200s has it", name, user);
        remove_feature(policy, feature);
    }
}

const char *policy_write(Ageing *ageing, const char *name, const json_t *policy, const char *user)
{
    g_autoptr(GString) text = g_string_new(name);
    yaml_append_json(text, policy);
    void *known = NULL;
    if (g_hash_table_lookup_extended(ageing->written_policies, text->str, NULL, &known))
        return known;
    g_autoptr(json_t) tidy = tidied(ageing, policy);
    const char *written =
        fit_to_model(ageing, name, tidy, user)
            ? imported_add_policy(ageing->imported, imported_alias(ageing->imported, "policy", name), tidy)
            : NULL;
    g_hash_table_insert(ageing->written_policies, arena_text(ageing->arena, text->str), (char *)written);
    return written;
}
