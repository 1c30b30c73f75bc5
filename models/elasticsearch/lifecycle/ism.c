/* Reads a policy of ISM, or the short form as one (ManagedIndexRunner and its actions). Each step takes a run of the
 * index's job. */
#include "models/elasticsearch/lifecycle/actions.h"
#include "models/elasticsearch/lifecycle/managers.h"

enum { DEFAULT_RETRIES = 3, MOST_STATES = 100 };

static bool read_rollover(Input input, void *draft)
{
    static const ConditionKey keys[] = {
        { "min_index_age", MEASURE_AGE, false },
        { "min_size", MEASURE_BYTES, false },
        { "min_primary_shard_size", MEASURE_SHARD_BYTES, false },
        { "min_doc_count", MEASURE_DOCUMENTS, false },
        { 0 },
    };
    Conditions *conditions = &draft_add(draft, LIFE_ROLL_OVER)->conditions;
    bool spares_empty = false;
    Input flag = input_get(input, "prevent_empty_rollover");
    if (!draft_read_conditions(
            input, keys, KEYS(KEY("copy_alias"), KEY("prevent_empty_rollover"), { "any_of", .read = action_refuse }),
            conditions) ||
        (flag.tree && !read_flag(flag, &spares_empty)))
        return false;
    if (spares_empty)
        draft_add_condition(input.arena, conditions, (Condition){ MEASURE_DOCUMENTS, true, 1 });
    return true;
}

/* Upstream stores wait_for, but never waits. */
static bool read_allocation(Input input, void *draft)
{
    return read_fields(input, KEYS(KEY("require"), KEY("include"), KEY("exclude"), KEY("wait_for")), NULL) &&
           action_read_filters(input, &draft_add(draft, LIFE_SET)->settings);
}

static bool read_replica_count(Input input, void *draft)
{
    return read_fields(input, KEYS({ "number_of_replicas", .required = true }), NULL) &&
           action_read_setting(input, "number_of_replicas", REPLICAS_KEY, &draft_add(draft, LIFE_SET)->settings);
}

static bool read_read_write(Input input, void *draft)
{
    return input_is_map(input) && action_set(input, draft, TEXTS(WRITE_BLOCK_KEY, "false"));
}

static bool add_merge(Input at, PolicyDraft *draft)
{
    if (!action_set(at, draft, TEXTS(WRITE_BLOCK_KEY, "true")))
        return false;
    draft_add(draft, LIFE_FORCE_MERGE);
    draft_add(draft, LIFE_AWAIT_MERGE);
    return true;
}

static bool read_force_merge(Input input, void *draft)
{
    return read_fields(input, KEYS(KEY("max_num_segments")), NULL) && add_merge(input, draft);
}

static bool read_shrink(Input input, void *draft)
{
    static const Field fields[] = {
        { "num_new_shards", read_count, offsetof(ShrinkSpec, shards), .range = { .least = 1 } },
        { "max_shard_size", read_bytes, offsetof(ShrinkSpec, most_shard_bytes), .range = { .above_least = true } },
        { "percentage_of_source_shards", read_number, offsetof(ShrinkSpec, share),
          .range = { .most = 1, .above_least = true } },
        { "force_unsafe", read_flag, .offset = offsetof(ShrinkSpec, allows_no_replica) },
        KEY("target_index_name_template"),
        KEY("aliases"),
        KEY("switch_aliases"),
        { 0 },
    };
    ShrinkSpec shrink = { .rounds_down = true };
    return read_fields(input, fields, &shrink) &&
           ((shrink.shards > 0) + (shrink.most_shard_bytes > 0) + (shrink.share > 0) == 1 ||
            input_fail(input, "give one of num_new_shards, max_shard_size and percentage_of_source_shards")) &&
           action_add_shrink(input, draft, shrink, LIFE_KEEP_BOTH);
}

/* One run starts it, and the next finds it done. */
static bool read_snapshot(Input input, void *draft)
{
    draft_add(draft, LIFE_PASS);
    return action_pass(input, draft);
}

static bool read_delete(Input input, void *draft)
{
    draft_add(draft, LIFE_DELETE);
    return input_is_map(input);
}

static const Field actions[] = {
    { "rollover", .read = read_rollover },
    { "allocation", .read = read_allocation },
    { "replica_count", .read = read_replica_count },
    { "index_priority", .read = action_set_priority },
    { "read_only", .read = action_set_read_only },
    { "read_write", .read = read_read_write },
    { "force_merge", .read = read_force_merge },
    { "shrink", .read = read_shrink },
    { "snapshot", .read = read_snapshot },
    { "delete", .read = read_delete },
    { "alias", .read = action_pass },
    { "notification", .read = action_pass },
    { "open", .read = action_pass },
    { "stop_replication", .read = action_pass },
    { "close", .read = action_refuse },
    { "convert_index_to_remote", .read = action_refuse },
    { "rollup", .read = action_refuse },
    { "search_only", .read = action_refuse },
    { "transform", .read = action_refuse },
    { 0 },
};

static bool read_backoff(Input input, void *doubles)
{
    int choice = 0;
    bool known = input_choose(input, TEXTS("constant", "exponential"), &choice);
    *(bool *)doubles = choice == 1;
    return known;
}

static bool read_retry(Input input, void *step)
{
    static const Field fields[] = {
        { "count", read_count, offsetof(LifecycleStep, retries), .range = { .most = 1e6 } },
        { "backoff", read_backoff, .offset = offsetof(LifecycleStep, doubles_delay) },
        { "delay", read_time, .offset = offsetof(LifecycleStep, retry_delay_ns) },
        { 0 },
    };
    return read_fields(input, fields, step);
}

static bool read_action(Input input, PolicyDraft *draft)
{
    static const Field options[] = {
        { "retry", .read = read_retry },
        { "timeout", read_time, .offset = offsetof(LifecycleStep, timeout_ns) },
        { 0 },
    };
    const LifecycleStep before = draft->next;
    if (!input_check_keys(input, (const Field *[]){ actions, options, NULL }) ||
        !read_known_fields(input, options, &draft->next))
        return false;
    uint32_t count = 0;
    for (const Field *action = actions; action->key; action++) {
        if (tree_get(input.tree, action->key)) {
            draft_begin_action(draft, action->key);
            count++;
        }
    }
    bool read =
        count == 1 ? read_known_fields(input, actions, draft) : input_fail(input, "give one action in each item");
    draft->next = before;
    return read;
}

/* The number of the state. */
static bool find_state(Input name, const Tree *states, uint32_t *number)
{
    const char *text = NULL;
    if (!read_name(name, &text))
        return false;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (*number = 0; *number < states->count; ++*number) {
        g_ptr_array_add(known, (char *)tree_get(states->items[*number], "name")->text);
        if (g_str_equal(known->pdata[*number], text))
            return true;
    }
    return input_fail_unknown(name, "state", text, known);
}

static bool read_transition(Input input, const Tree *states, Transition *transition)
{
    static const ConditionKey keys[] = {
        { "min_index_age", MEASURE_AGE, false },       { "min_rollover_age", MEASURE_ROLLOVER_AGE, false },
        { "min_state_age", MEASURE_PHASE_AGE, false }, { "min_size", MEASURE_BYTES, false },
        { "min_doc_count", MEASURE_DOCUMENTS, false }, { 0 },
    };
    if (!read_fields(input, KEYS({ "state_name", .required = true }, KEY("conditions")), NULL))
        return false;
    Input conditions = input_get(input, "conditions");
    return find_state(input_get(input, "state_name"), states, &transition->to) &&
           (!conditions.tree ||
            draft_read_conditions(conditions, keys,
                                  KEYS({ "cron", .read = action_refuse }, { "no_alias", .read = action_refuse }),
                                  &transition->conditions));
}

/* Until all states are read, a transition goes to the number of a state. */
static Transition *add_transitions(PolicyDraft *draft, size_t count)
{
    draft_begin_action(draft, "transition");
    LifecycleStep *step = draft_add(draft, count > 0 ? LIFE_TRANSITION : LIFE_END);
    Transition *transitions = arena_alloc(draft->arena, count, sizeof *transitions);
    step->transitions = transitions;
    step->transition_count = count;
    return transitions;
}

static bool read_state(Input state, const Tree *states, PolicyDraft *draft)
{
    Input list = input_get(state, "actions"), ways = input_get(state, "transitions");
    if ((list.tree && !input_is_list(list)) || (ways.tree && !input_is_list(ways)))
        return false;
    draft_begin_phase(draft, tree_get(state.tree, "name")->text);
    for (size_t i = 0; list.tree && i < list.tree->count; i++)
        if (!read_action(input_item(list, i), draft))
            return false;
    size_t count = ways.tree ? ways.tree->count : 0;
    Transition *transitions = add_transitions(draft, count);
    for (size_t i = 0; i < count; i++)
        if (!read_transition(input_item(ways, i), states, &transitions[i]))
            return false;
    return true;
}

static bool check_states(Input states)
{
    static const Field fields[] = {
        { "name", read_name, .required = true }, KEY("actions"), KEY("transitions"), { 0 }
    };
    if (!input_is_list(states))
        return false;
    if (states.tree->count > MOST_STATES)
        return input_fail(states, "here are %u states; the limit is %d", states.tree->count, MOST_STATES);
    for (uint32_t i = 0, first = 0; i < states.tree->count; i++) {
        Input state = input_item(states, i);
        const char *name = NULL;
        if (!read_fields(state, fields, &name) || !find_state(input_get(state, "name"), states.tree, &first))
            return false;
        if (first != i)
            return input_fail(state, "there is already a state called \"%s\"", name);
    }
    return true;
}

static void start(PolicyDraft *draft)
{
    draft->next.polled = true;
    draft->next.retries = DEFAULT_RETRIES;
    draft->next.retry_delay_ns = SIM_MINUTE;
    draft->next.doubles_delay = true;
}

static bool read_policy(Input input, void *target)
{
    PolicyDraft *draft = target;
    Input states = input_get(input, "states");
    if (!read_fields(input,
                     KEYS(KEY("states"), { "default_state", .required = true }, KEY("description"), KEY("policy_id"),
                          KEY("ism_template"), KEY("schema_version"), KEY("last_updated_time"),
                          KEY("error_notification"), KEY("user")),
                     NULL) ||
        !check_states(states))
        return false;
    start(draft);
    draft->phase_noun = "state";
    /* The job's first run only sets the index up. */
    if (!find_state(input_get(input, "default_state"), states.tree, &add_transitions(draft, 1)->to))
        return false;
    uint32_t first_steps[MOST_STATES] = { 0 };
    for (size_t i = 0; i < states.tree->count; i++) {
        first_steps[i] = draft->steps->len;
        if (!read_state(input_item(states, i), states.tree, draft))
            return false;
    }
    for (uint32_t i = 0; i < draft->steps->len; i++) {
        const LifecycleStep *step = &g_array_index(draft->steps, LifecycleStep, i);
        for (size_t k = 0; k < step->transition_count; k++)
            ((Transition *)step->transitions)[k].to = first_steps[step->transitions[k].to];
    }
    return true;
}

static bool read_short_phase(Input phase, void *target)
{
    PolicyDraft *draft = target;
    Input flag = input_get(phase, "force_merge");
    bool merges = false;
    if (!short_form_check_phase(phase, draft) || (flag.tree && !read_flag(flag, &merges)) ||
        !short_form_read_reads(phase, draft) || !short_form_read_settings(phase, draft))
        return false;
    if (g_str_equal(draft->next.phase, "delete")) {
        draft_begin_action(draft, "delete");
        draft_add(draft, LIFE_DELETE);
    } else if (merges) {
        /* Without the block on writes, which the short form does not ask for. */
        draft_begin_action(draft, "force_merge");
        draft_add(draft, LIFE_PASS);
        draft_add(draft, LIFE_FORCE_MERGE);
        draft_add(draft, LIFE_AWAIT_MERGE);
    }
    return true;
}

static bool read_short_form(Input input, void *target)
{
    PolicyDraft *draft = target;
    start(draft);
    draft_add(draft, LIFE_PASS);
    Input rollover = input_get(input, "rollover");
    return (!rollover.tree || short_form_read_limits(rollover, draft, MEASURE_SHARD_BYTES)) &&
           draft_read_phases(input, draft, read_short_phase);
}

static void follow_settings(SettingList values, Polling *polling)
{
    const SettingValue *minutes = settings_find(values, ISM_INTERVAL_KEY),
                       *jitter = settings_find(values, ISM_JITTER_KEY);
    polling->counts_from_creation = polling->pauses_while_unavailable = true;
    if (minutes)
        polling->interval_ns = minutes->count * SIM_MINUTE;
    if (jitter)
        polling->jitter = jitter->number;
}

static const LifecycleReaders readers = { "states", read_policy, read_short_form };
const LifecycleManager ism_manager = { "ISM", &readers, follow_settings };
