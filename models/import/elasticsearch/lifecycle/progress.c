#include "models/import/elasticsearch/lifecycle/progress.h"

#include "models/import/elasticsearch/lifecycle/members.h"
#include "models/import/elasticsearch/lifecycle/policies.h"
#include "sim/util/units.h"

static bool has_filters(const AgeingIndex *index, const json_t *options)
{
    for (const char *const *kind = (const char *const[]){ "require", "include", "exclude", NULL }; *kind; kind++) {
        json_t *filters = json_object_get(options, *kind);
        EACH_MEMBER (filters, attribute, value) {
            g_autofree char *key = g_strconcat(INDEX_ALLOCATION_KEY, *kind, ".", attribute, NULL);
            if (json_string_length(value) > 0 && !json_equal(value, json_object_get(index->listed->settings, key)))
                return false;
        }
    }
    return true;
}

static bool has_replicas(const AgeingIndex *index, const json_t *options)
{
    double replicas = json_number_at(options, "number_of_replicas");
    return isnan(replicas) || replicas + 1 == index->listed->data->copies;
}

static bool is_mounted(const AgeingIndex *index, bool partially)
{
    return g_str_has_prefix(index->listed->name, "partial-") ||
           (!partially && g_str_has_prefix(index->listed->name, "restored-"));
}

/* Whether the index shows that the action is still to come. Many leave no trace. */
static bool is_due(const AgeingIndex *index, const char *stage, const char *action, const json_t *options)
{
    if (g_str_equal(action, "rollover"))
        return index->stream && index == stream_write_index(index->stream);
    if (g_str_equal(action, "allocate") || g_str_equal(action, "allocation") || g_str_equal(action, "replica_count"))
        return !has_filters(index, options) || !has_replicas(index, options);
    if (g_str_equal(action, "migrate")) {
        g_auto(GStrv) tiers = imported_split_words(
            json_object_get(index->listed->data->settings, INDEX_ALLOCATION_KEY "include._tier_preference"));
        return !*tiers || !g_str_has_suffix(*tiers, stage);
    }
    if (g_str_equal(action, "shrink"))
        return !members_is_derived(index) && index->listed->data->sizes_bytes->len > 1;
    if (g_str_equal(action, "searchable_snapshot"))
        return !is_mounted(index, g_strcmp0(stage, "frozen") == 0);
    return g_str_equal(action, "delete");
}

static bool migrates(const json_t *phase, const char *name)
{
    const json_t *enabled = json_at(phase, "actions/migrate/enabled");
    return (g_strcmp0(name, "warm") == 0 || g_strcmp0(name, "cold") == 0) &&
           !stage_action(phase, "searchable_snapshot") && (!enabled || json_true_at(phase, "actions/migrate/enabled"));
}

/* The stage's first action that is still to come, or NULL. */
static const char *first_due(const Ageing *ageing, const AgeingIndex *index, const json_t *policy, const char *name)
{
    const json_t *stage = policy_stage(policy, name), *actions = json_at(stage, "actions");
    EACH_ELEMENT (actions, item) {
        const char *action = ism_action_name(item);
        if (action && !policy_lacks(ageing, action) && is_due(index, name, action, json_object_get(item, action)))
            return action;
    }
    if (!policy_is_ism(policy) && g_strcmp0(name, "cold") == 0 && stage_action(stage, "searchable_snapshot") &&
        !is_mounted(index, false))
        return "searchable_snapshot";
    for (const char *const *action = ilm_actions; !policy_is_ism(policy) && *action; action++)
        if ((g_str_equal(*action, "migrate") ? migrates(stage, name) : stage_action(stage, *action) != NULL) &&
            !policy_lacks(ageing, *action) && is_due(index, name, *action, stage_action(stage, *action)))
            return *action;
    return NULL;
}

static Progress infer_phase(const Ageing *ageing, const AgeingIndex *index, const json_t *policy)
{
    double start_ms = isnan(index->rolled_ms) ? index->born_ms : index->rolled_ms;
    Progress progress = { "new", .since_ms = NAN };
    for (const char *const *name = ilm_phases; *name; name++) {
        const json_t *phase = policy_stage(policy, *name);
        double begins_ms = name == ilm_phases ? index->born_ms : start_ms + fmax(policy_time_ms(phase, "min_age"), 0);
        if (!phase || begins_ms > ageing->now_ms)
            continue;
        /* A later phase replaces the traces of an earlier one. */
        const char *action = first_due(ageing, index, policy, *name);
        if (!progress.action || !action)
            progress = (Progress){ *name, action, begins_ms, false };
        if (g_strcmp0(action, "rollover") == 0)
            break;
    }
    return progress;
}

/* When the transition's condition was met; INFINITY if it is not known to have been. */
static double met_ms(const Ageing *ageing, const AgeingIndex *index, const json_t *conditions, double entered_ms)
{
    double size = 0;
    if (json_text_at(conditions, "min_size") && units_parse_bytes(json_text_at(conditions, "min_size"), &size, NULL))
        return ageing_bytes(index) >= size ? fmin(index->rolled_ms, ageing->now_ms) : INFINITY;
    double time_ms = fmin(index->born_ms + policy_time_ms(conditions, "min_index_age"),
                          fmin(index->rolled_ms + policy_time_ms(conditions, "min_rollover_age"),
                               entered_ms + policy_time_ms(conditions, "min_state_age")));
    return json_object_size(conditions) == 0 ? entered_ms : isnan(time_ms) ? INFINITY : time_ms;
}

static Progress infer_state(const Ageing *ageing, const AgeingIndex *index, const json_t *policy)
{
    Progress progress = { .since_ms = NAN };
    const char *name = json_text_at(policy, "default_state");
    double entered_ms = index->born_ms;
    for (size_t left = json_array_size(json_at(policy, "states")); left > 0 && name && policy_stage(policy, name);
         left--) {
        const json_t *state = policy_stage(policy, name), *transitions = json_at(state, "transitions");
        const char *action = first_due(ageing, index, policy, name);
        if (!progress.action || !action)
            progress = (Progress){ name, action, entered_ms, false };
        if (stage_action(state, "rollover") && is_due(index, name, "rollover", NULL))
            break;
        double done_ms = stage_action(state, "rollover") ? fmax(index->rolled_ms, entered_ms) : entered_ms;
        double left_ms = INFINITY;
        name = NULL;
        EACH_ELEMENT (transitions, transition) {
            double time_ms = fmax(met_ms(ageing, index, json_at(transition, "conditions"), entered_ms), done_ms);
            if (time_ms < left_ms && time_ms <= ageing->now_ms) {
                left_ms = time_ms;
                name = json_text_at(transition, "state_name");
            }
        }
        entered_ms = left_ms;
    }
    return progress;
}

/* The action that explain names may be one that ILM adds unasked, one that the policy has lost since, or just over. */
static const char *explained_action(const Ageing *ageing, const AgeingIndex *index, const json_t *policy,
                                    const char *name, const char *action)
{
    const json_t *stage = policy_stage(policy, name);
    if (action && (g_str_equal(action, "complete") || g_str_equal(action, "transition")))
        return index->stream && index->stream->kind == STREAM_OF_DATES && stage_action(stage, "rollover")
                   ? first_due(ageing, index, policy, name)
                   : NULL;
    bool is_there = action && (g_str_equal(action, "migrate") ? migrates(stage, name) : !!stage_action(stage, action));
    return is_there && !policy_lacks(ageing, action) ? action : first_due(ageing, index, policy, name);
}

Progress progress_of(const Ageing *ageing, const AgeingIndex *index, const json_t *policy)
{
    bool is_ism = policy_is_ism(policy);
    const json_t *explained = index->explained;
    const char *name = json_text_at(explained, is_ism ? "state/name" : "phase");
    if (!name || !policy_stage(policy, name))
        return is_ism ? infer_state(ageing, index, policy) : infer_phase(ageing, index, policy);
    const char *action = json_text_at(explained, is_ism ? "action/name" : "action");
    return (Progress){ name, explained_action(ageing, index, policy, name, action),
                       json_number_at(explained, is_ism ? "state/start_time" : "phase_time_millis"), true };
}
