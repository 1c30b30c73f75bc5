#include "models/scenario/lifecycle/draft.h"

#include "models/scenario/schema/loader.h"

/* For a system that has no polls to go by. */
#define PLAIN_RETRY_NS (10 * SIM_MINUTE)

PolicyDraft draft_start(Arena *arena, const LifecycleManager *manager)
{
    return (PolicyDraft){ .arena = arena,
                          .manager = manager,
                          .steps = g_array_new(FALSE, FALSE, sizeof(LifecycleStep)),
                          .next = { .phase = FIRST_PHASE,
                                    .action = "init",
                                    .retries = RETRIES_ENDLESS,
                                    .retry_delay_ns = PLAIN_RETRY_NS,
                                    .timeout_ns = SIM_NEVER,
                                    .patience_ns = SIM_NEVER },
                          .phase_noun = "phase",
                          .deleted_at_ns = SIM_NEVER };
}

void draft_clear(PolicyDraft *draft)
{
    g_array_unref(draft->steps);
}

const LifecyclePolicy *draft_finish(PolicyDraft *draft)
{
    draft_begin_action(draft, "transition");
    draft_add(draft, LIFE_END);
    LifecyclePolicy *policy = arena_alloc(draft->arena, 1, sizeof *policy);
    *policy = (LifecyclePolicy){ .steps = arena_copy(draft->arena, draft->steps->data, draft->steps->len,
                                                     sizeof(LifecycleStep)),
                                 .step_count = draft->steps->len,
                                 .phase_noun = draft->phase_noun,
                                 .deleted_at_ns = draft->deleted_at_ns };
    for (uint32_t i = policy->step_count; i-- > 0;)
        if (policy->steps[i].kind == LIFE_ROLL_OVER)
            policy->rollover = &policy->steps[i];
    return policy;
}

void draft_begin_phase(PolicyDraft *draft, const char *name)
{
    draft->next.phase = name;
    draft_begin_action(draft, "init");
    draft_add(draft, LIFE_ENTER_PHASE);
}

void draft_begin_action(PolicyDraft *draft, const char *name)
{
    draft->next.action = name;
    draft->next.first_of_action = draft->steps->len;
}

LifecycleStep *draft_add(PolicyDraft *draft, LifecycleStepKind kind)
{
    draft->next.kind = kind;
    g_array_append_val(draft->steps, draft->next);
    return &g_array_index(draft->steps, LifecycleStep, draft->steps->len - 1);
}

/* Goes to the step after it, once the data set has that age. */
static LifecycleStep *add_wait(PolicyDraft *draft, SimTime age_ns)
{
    Transition *transition = arena_alloc(draft->arena, 1, sizeof *transition);
    transition->to = draft->steps->len + 1;
    draft_add_condition(draft->arena, &transition->conditions,
                        (Condition){ MEASURE_LIFECYCLE_AGE, .least = (double)age_ns });
    draft_begin_action(draft, "transition");
    LifecycleStep *step = draft_add(draft, LIFE_TRANSITION);
    step->transitions = transition;
    step->transition_count = 1;
    return step;
}

bool draft_set(Input value, const char *key, SettingList *settings)
{
    Input map = value;
    map.tree = tree_with_key(value.arena, tree_new(value.arena, TREE_MAP, NULL, value.tree->location), key,
                             (Tree *)value.tree);
    SettingList more = { 0 };
    if (!read_data_settings(map, &more))
        return false;
    *settings = settings_joined(value.arena, *settings, more);
    return true;
}

bool draft_set_texts(Input at, const char *const *pairs, SettingList *settings)
{
    for (; pairs[0]; pairs += 2) {
        at.tree = tree_new(at.arena, pairs[1] ? TREE_TEXT : TREE_NULL, pairs[1], at.tree->location);
        if (!draft_set(at, pairs[0], settings))
            return false;
    }
    return true;
}

void draft_note(Input at, const char *text)
{
    loader_note(at, text, "%s", text);
}

void draft_add_condition(Arena *arena, Conditions *conditions, Condition condition)
{
    Condition *items = arena_alloc(arena, conditions->count + 1, sizeof *items);
    for (size_t i = 0; i < conditions->count; i++)
        items[i] = conditions->items[i];
    items[conditions->count++] = condition;
    conditions->items = items;
}

static bool read_condition(Input value, const ConditionKey *key, Conditions *conditions)
{
    Condition condition = { key->measure, key->holds_back, 0 };
    SimTime age_ns = 0;
    bool counts = key->measure == MEASURE_DOCUMENTS || key->measure == MEASURE_SHARD_DOCUMENTS;
    if (measure_is_age(key->measure) ? !read_time(value, &age_ns)
                                     : !(counts ? read_number : read_bytes)(value, &condition.least))
        return false;
    condition.least += (double)age_ns;
    draft_add_condition(value.arena, conditions, condition);
    return true;
}

bool draft_read_conditions(Input map, const ConditionKey *keys, const Field *others, Conditions *conditions)
{
    g_autoptr(GArray) fields = g_array_new(TRUE, TRUE, sizeof(Field));
    for (const ConditionKey *key = keys; key->key; key++)
        g_array_append_vals(fields, &(Field){ .key = key->key }, 1);
    if (!input_check_keys(map, (const Field *[]){ &g_array_index(fields, Field, 0), others, NULL }))
        return false;
    for (const ConditionKey *key = keys; key->key; key++) {
        Input value = input_get(map, key->key);
        value.range = map.range;
        value.range.above_least &= !key->holds_back;
        if (value.tree && !read_condition(value, key, conditions))
            return false;
    }
    return !others || read_known_fields(map, others, NULL);
}

bool draft_read_phases(Input map, PolicyDraft *draft, Reader *read_phase)
{
    static const char *const names[] = { "hot", "warm", "cold", "frozen", "delete", NULL };
    SimTime latest_ns = 0;
    const char *latest = NULL;
    for (const char *const *name = names; *name; name++) {
        Input phase = input_get(map, *name);
        if (!phase.tree)
            continue;
        SimTime age_ns = 0;
        if (!input_is_map(phase))
            return false;
        Input age = input_get(phase, "min_age");
        if (age.tree && !read_time(age, &age_ns))
            return false;
        /* An age of 0 means: once the phase before is done. */
        if (age_ns > 0 && age_ns < latest_ns)
            return input_fail(phase, "its min_age of %s is less than that of %s, which comes before it",
                              units_time(sim_seconds(age_ns)).text, latest);
        latest = age_ns > 0 ? *name : latest;
        latest_ns = MAX(latest_ns, age_ns);
        /* The short form's rollover stands for the start of the hot phase, so no poll lies between the two. */
        add_wait(draft, age_ns)->polled &= name > names;
        draft_begin_phase(draft, *name);
        if (!read_phase(phase, draft))
            return false;
        if (g_array_index(draft->steps, LifecycleStep, draft->steps->len - 1).kind == LIFE_DELETE)
            draft->deleted_at_ns = latest_ns;
    }
    return true;
}
