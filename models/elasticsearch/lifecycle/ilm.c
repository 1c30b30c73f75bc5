/* Reads a policy of ILM, or the short form as one (TimeseriesLifecycleType and its actions). */
#include "models/elasticsearch/lifecycle/actions.h"
#include "models/elasticsearch/lifecycle/managers.h"

/* WaitForRolloverReadyStep.MAX_PRIMARY_SHARD_DOCS. */
#define MOST_SHARD_DOCUMENTS 200e6

static const ConditionKey rollover_keys[] = {
    { "max_age", MEASURE_AGE, false },
    { "max_size", MEASURE_BYTES, false },
    { "max_primary_shard_size", MEASURE_SHARD_BYTES, false },
    { "max_docs", MEASURE_DOCUMENTS, false },
    { "max_primary_shard_docs", MEASURE_SHARD_DOCUMENTS, false },
    { "min_age", MEASURE_AGE, true },
    { "min_size", MEASURE_BYTES, true },
    { "min_primary_shard_size", MEASURE_SHARD_BYTES, true },
    { "min_docs", MEASURE_DOCUMENTS, true },
    { "min_primary_shard_docs", MEASURE_SHARD_DOCUMENTS, true },
    { 0 },
};

static bool has_maximum(const Tree *rollover)
{
    for (const ConditionKey *key = rollover_keys; !key->holds_back; key++)
        if (tree_get(rollover, key->key))
            return true;
    return false;
}

static LifecycleStep *last_step(const PolicyDraft *draft)
{
    return &g_array_index(draft->steps, LifecycleStep, draft->steps->len - 1);
}

/* The short form also takes ISM's names, where they cannot be ILM's. */
static bool is_in_isms_words(const Tree *rollover)
{
    return tree_get(rollover, "min_index_age") || tree_get(rollover, "min_doc_count") || !has_maximum(rollover);
}

static bool read_limits(Input input, PolicyDraft *draft)
{
    if (draft->is_short_form && is_in_isms_words(input.tree)) {
        if (input.tree->count > 0)
            draft_note(input, "this rollover is in ISM's words, so its min_ limits are read as ILM's max_ limits");
        return short_form_read_limits(input, draft, MEASURE_SHARD_BYTES);
    }
    draft_begin_action(draft, "rollover");
    input.range.above_least = draft->is_short_form;
    return draft_read_conditions(input, rollover_keys, NULL, &draft_add(draft, LIFE_ROLL_OVER)->conditions) &&
           (has_maximum(input.tree) || input_fail(input, "give a max_ limit; a min_ only holds a rollover back"));
}

static bool read_rollover(Input input, void *target)
{
    PolicyDraft *draft = target;
    if (!input_is_map(input) || !read_limits(input, draft))
        return false;
    LifecycleStep *step = last_step(draft);
    step->polled = true;
    step->spares_empty = !tree_get(input.tree, "min_docs") && !tree_get(input.tree, "min_primary_shard_docs");
    if (draft->manager == &ilm_manager)
        draft_add_condition(input.arena, &step->conditions,
                            (Condition){ MEASURE_SHARD_DOCUMENTS, false, MOST_SHARD_DOCUMENTS });
    return true;
}

static bool read_allocate(Input input, void *draft)
{
    SettingList settings = { 0 };
    if (!read_fields(input,
                     KEYS(KEY("number_of_replicas"), KEY("total_shards_per_node"), KEY("require"), KEY("include"),
                          KEY("exclude")),
                     NULL) ||
        !action_read_setting(input, "number_of_replicas", REPLICAS_KEY, &settings) ||
        !action_read_setting(input, "total_shards_per_node", SHARDS_PER_NODE_KEY, &settings) ||
        !action_read_filters(input, &settings))
        return false;
    draft_add(draft, LIFE_SET)->settings = settings;
    draft_add(draft, LIFE_AWAIT_ARRIVAL)->arrival = ARRIVAL_BY_FILTERS;
    return true;
}

static const char *tiers_of(const char *phase)
{
    static const char *const preferences[] = {
        "hot", "data_hot", "warm", "data_warm,data_hot", "cold", "data_cold,data_warm,data_hot", "frozen", "data_frozen"
    };
    size_t i = 0;
    while (i + 2 < G_N_ELEMENTS(preferences) && !g_str_equal(preferences[i], phase))
        i += 2;
    return preferences[i + 1];
}

static bool add_migration(Input at, PolicyDraft *draft)
{
    if (!action_set(at, draft, TEXTS(TIER_PREFERENCE_KEY, tiers_of(draft->next.phase))))
        return false;
    draft_add(draft, LIFE_AWAIT_ARRIVAL)->arrival = ARRIVAL_ON_TIER;
    return true;
}

static bool read_migrate(Input input, void *draft)
{
    bool enabled = true;
    return read_fields(input, KEYS({ "enabled", .read = read_flag }), &enabled) &&
           (!enabled || add_migration(input, draft));
}

static bool read_shrink(Input input, void *draft)
{
    static const Field fields[] = {
        { "number_of_shards", read_count, offsetof(ShrinkSpec, shards), .range = { .least = 1 } },
        { "max_primary_shard_size", read_bytes, offsetof(ShrinkSpec, most_shard_bytes),
          .range = { .above_least = true } },
        KEY("allow_write_after_shrink"),
        { 0 },
    };
    ShrinkSpec shrink = { .allows_no_replica = true };
    return read_fields(input, fields, &shrink) &&
           ((shrink.shards > 0) != (shrink.most_shard_bytes > 0) ||
            input_fail(input, "give number_of_shards or max_primary_shard_size, and not both")) &&
           action_add_shrink(input, draft, shrink, LIFE_REPLACE);
}

/* The count of segments is polled. */
static void add_merge(PolicyDraft *draft)
{
    draft_add(draft, LIFE_FORCE_MERGE);
    draft_add(draft, LIFE_AWAIT_MERGE)->polled = true;
}

static bool read_forcemerge(Input input, void *draft)
{
    if (!read_fields(input, KEYS(KEY("max_num_segments"), KEY("index_codec")), NULL))
        return false;
    if (tree_get(input.tree, "index_codec"))
        draft_note(input, "index_codec has no effect: a force merge leaves the data's `compression` as it is");
    add_merge(draft);
    return true;
}

static bool read_searchable_snapshot(Input input, void *target)
{
    PolicyDraft *draft = target;
    bool merges = true, is_partial = g_str_equal(draft->next.phase, "frozen");
    SettingList settings = { 0 };
    if (!read_fields(input,
                     KEYS(KEY("snapshot_repository"), { "force_merge_index", .read = read_flag },
                          KEY("force_merge_on_clone"), KEY("total_shards_per_node"),
                          { "replicate_for", .read = action_refuse }),
                     &merges) ||
        !draft_set_texts(input,
                         TEXTS("index.store.type", "snapshot", (TIER_PREFERENCE_KEY), tiers_of(draft->next.phase),
                               REPLICAS_KEY, "0", AUTO_EXPAND_KEY, "false", WRITE_BLOCK_KEY, "true"),
                         &settings) ||
        (is_partial && !draft_set_texts(input, TEXTS("index.store.snapshot.partial", "true", SHARDS_PER_NODE_KEY, NULL),
                                        &settings)) ||
        !action_read_setting(input, "total_shards_per_node", SHARDS_PER_NODE_KEY, &settings))
        return false;
    const char *prefix = is_partial ? "partial-" : "restored-";
    draft_add(draft, LIFE_SKIP_IF_MOUNTED)->prefix = prefix;
    if (merges && !draft->has_mounted)
        add_merge(draft);
    draft->has_mounted = true;
    LifecycleStep *mount = draft_add(draft, LIFE_MOUNT);
    mount->prefix = prefix;
    mount->settings = settings;
    draft_add(draft, LIFE_REPLACE);
    return true;
}

static bool read_delete(Input input, void *draft)
{
    draft_add(draft, LIFE_DELETE);
    return read_fields(input, KEYS(KEY("delete_searchable_snapshot")), NULL);
}

typedef struct {
    const char *name;
    Reader *read;
    const char *phases;
} IlmAction;

/* In the order in which they run. No phase has both of the places of searchable_snapshot. */
static const IlmAction actions[] = {
    { "set_priority", action_set_priority, "hot warm cold" },
    { "unfollow", action_pass, "hot warm cold frozen" },
    { "rollover", read_rollover, "hot" },
    { "readonly", action_set_read_only, "hot warm cold" },
    { "downsample", action_refuse, "hot warm cold" },
    { "searchable_snapshot", read_searchable_snapshot, "cold frozen" },
    { "allocate", read_allocate, "warm cold" },
    { "migrate", read_migrate, "warm cold" },
    { "shrink", read_shrink, "hot warm" },
    { "forcemerge", read_forcemerge, "hot warm" },
    { "searchable_snapshot", read_searchable_snapshot, "hot" },
    { "freeze", action_pass, "cold" },
    { "wait_for_snapshot", action_refuse, "delete" },
    { "delete", read_delete, "delete" },
};

static bool is_allowed(const IlmAction *action, const PolicyDraft *draft)
{
    return strstr(action->phases, draft->next.phase) && !(draft->is_short_form && action->read == read_rollover);
}

static bool check_actions(Input map, const PolicyDraft *draft, const Field *others)
{
    Field allowed[G_N_ELEMENTS(actions) + 1] = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (is_allowed(&actions[i], draft))
            allowed[count++].key = actions[i].name;
    return input_check_keys(map, (const Field *[]){ allowed, others, NULL });
}

/* `migrates` is whether to do so unasked, in a phase that can. */
static bool read_actions(Input map, PolicyDraft *draft, bool migrates)
{
    migrates &= !tree_get(map.tree, "searchable_snapshot");
    for (const IlmAction *action = actions; action < actions + G_N_ELEMENTS(actions); action++) {
        Input given = input_get(map, action->name);
        if (!is_allowed(action, draft) || !(given.tree || (migrates && action->read == read_migrate)))
            continue;
        if (draft->has_mounted && (action->read == read_shrink || action->read == read_forcemerge))
            return input_fail(given, "ILM does not allow this after a searchable_snapshot");
        draft_begin_action(draft, action->name);
        if (given.tree ? !action->read(given, draft) : !add_migration(map, draft))
            return false;
    }
    return true;
}

static bool read_phase(Input phase, void *draft)
{
    Input map = input_get(phase, "actions");
    if (!map.tree)
        map.tree = tree_new(phase.arena, TREE_MAP, NULL, phase.tree->location);
    return read_fields(phase, KEYS(KEY("min_age"), KEY("actions")), NULL) && check_actions(map, draft, NULL) &&
           read_actions(map, draft, true);
}

static bool read_policy(Input input, void *target)
{
    PolicyDraft *draft = target;
    draft->next.retry_delay_ns = 0;
    Input phases = input_get(input, "phases");
    return read_fields(input, KEYS(KEY("phases"), KEY("_meta"), KEY("deprecated")), NULL) &&
           read_fields(phases, KEYS(KEY("hot"), KEY("warm"), KEY("cold"), KEY("frozen"), KEY("delete")), NULL) &&
           draft_read_phases(phases, draft, read_phase);
}

/* Settings that say where copies go stand for an allocate action, and a tier preference among them for migrate. */
static unsigned arrival_of(SettingList settings)
{
    unsigned rules = settings_find(settings, REPLICAS_KEY) ? ARRIVAL_BY_FILTERS : 0;
    for (size_t i = 0; i < settings.count; i++)
        if (g_str_has_prefix(settings.items[i].key, INDEX_ALLOCATION))
            rules |= g_str_equal(settings.items[i].key, TIER_PREFERENCE_KEY) ? ARRIVAL_ON_TIER : ARRIVAL_BY_FILTERS;
    return rules;
}

static bool read_short_phase(Input phase, void *target)
{
    PolicyDraft *draft = target;
    if (g_str_equal(draft->next.phase, "delete")) {
        draft_begin_action(draft, "delete");
        draft_add(draft, LIFE_DELETE);
        return short_form_check_phase(phase, draft);
    }
    Input flag = input_get(phase, "force_merge");
    bool merges = false;
    if (!check_actions(phase, draft, KEYS(KEY("min_age"), KEY("settings"), KEY("reads"), KEY("force_merge"))) ||
        (flag.tree && !read_flag(flag, &merges)) || !short_form_read_reads(phase, draft) ||
        !short_form_read_settings(phase, draft))
        return false;
    unsigned arrival = last_step(draft)->kind == LIFE_SET ? arrival_of(last_step(draft)->settings) : 0;
    /* The tier goes with the filters, as a wait for them alone could be in vain. */
    bool can_migrate = strstr("warm cold", draft->next.phase) && !tree_get(phase.tree, "searchable_snapshot");
    bool migrates = can_migrate && !(arrival & ARRIVAL_ON_TIER) && !tree_get(phase.tree, "migrate");
    if (arrival && migrates) {
        draft_begin_action(draft, "migrate");
        if (!add_migration(phase, draft))
            return false;
        last_step(draft)->arrival |= arrival;
    } else if (arrival) {
        draft_add(draft, LIFE_AWAIT_ARRIVAL)->arrival = arrival;
    }
    if (!read_actions(phase, draft, migrates && !arrival))
        return false;
    if (merges && !draft->has_mounted) {
        draft_begin_action(draft, "forcemerge");
        add_merge(draft);
    }
    return true;
}

static bool read_short_form(Input input, void *target)
{
    PolicyDraft *draft = target;
    draft->next.retry_delay_ns = 0;
    Input rollover = input_get(input, "rollover");
    return (!rollover.tree || read_rollover(rollover, draft)) && draft_read_phases(input, draft, read_short_phase);
}

static void follow_settings(SettingList values, Polling *polling)
{
    const SettingValue *interval = settings_find(values, ILM_POLL_KEY);
    const SettingValue *spares_empty = settings_find(values, ILM_SPARES_EMPTY_KEY);
    if (interval)
        polling->interval_ns = interval->time_ns;
    if (spares_empty)
        polling->spares_empty = spares_empty->flag;
}

static const LifecycleReaders readers = { "phases", read_policy, read_short_form };
const LifecycleManager ilm_manager = { "ILM", &readers, follow_settings };
const LifecycleManager ilm_7_manager = { "ILM", &readers, follow_settings };
