#include "models/scenario/lifecycle/short_form.h"

#include "models/scenario/lifecycle/draft.h"
#include "models/scenario/schema/loader.h"

#define POSITIVE .range = { .above_least = true }

const Shape any_map_shape = { .extra = EXTRA_ANY_KEYS };

static const Field rollover_fields[] = {
    { "max_age", .shape = LIKE(read_time), POSITIVE, .help = "The time since the data set was made." },
    { "max_size", .shape = LIKE(read_bytes), POSITIVE, .help = "The bytes of one copy of every shard." },
    { "max_primary_shard_size", .shape = LIKE(read_bytes), POSITIVE, .help = "The bytes of the largest shard." },
    { "max_docs", .shape = LIKE(read_number), POSITIVE, .help = "The documents of all shards." },
    { "max_primary_shard_docs", .shape = LIKE(read_number), POSITIVE, .help = "The documents of the largest shard." },
    { "min_index_age", .shape = LIKE(read_time), POSITIVE, .help = "ISM's name for max_age." },
    { "min_doc_count", .shape = LIKE(read_number), POSITIVE, .help = "ISM's name for max_docs." },
    { "min_size", .shape = LIKE(read_bytes), .help = "Under ILM, no rollover below this. Otherwise max_size." },
    { "min_primary_shard_size", .shape = LIKE(read_bytes),
      .help = "Under ILM, no rollover below this. Otherwise max_primary_shard_size." },
    { "min_age", .shape = LIKE(read_time), .help = "Under ILM, no rollover before this age." },
    { "min_docs", .shape = LIKE(read_number), .help = "Under ILM, no rollover with fewer documents." },
    { "min_primary_shard_docs", .shape = LIKE(read_number), .help = "The same for the largest shard." },
    { 0 },
};

#define MIN_AGE .key = "min_age", .shape = LIKE(read_time), .help = "When the phase begins."

static const Field change_fields[] = {
    { MIN_AGE },
    { "settings", .shape = SETTINGS_SHAPE, .help = "Settings of the data set from then on." },
    { "force_merge", .shape = LIKE(read_flag), .help = "Merges the segments." },
    { "reads", .shape = LIKE(read_rate), .help = "The rate of reads from then on." },
    { 0 },
};
static const Field action_fields[] = {
    { "set_priority", .shape = &any_map_shape, .help = "ILM's action." },
    { "readonly", .shape = &any_map_shape, .help = "ILM's action." },
    { "allocate", .shape = &any_map_shape, .help = "ILM's action." },
    { "migrate", .shape = &any_map_shape, .help = "ILM's action, which warm and cold have unless it is disabled." },
    { "shrink", .shape = &any_map_shape, .help = "ILM's action." },
    { "forcemerge", .shape = &any_map_shape, .help = "ILM's action." },
    { "searchable_snapshot", .shape = &any_map_shape, .help = "ILM's action." },
    { 0 },
};
static const Field delete_fields[] = { { MIN_AGE, .required = true }, { 0 } };

#define PHASE_SHAPE SHAPE(.tables = TABLES(change_fields, action_fields))

const Field short_form_fields[] = {
    { "rollover", .shape = MAP_OF(rollover_fields), .help = "When a new data set takes over the writes." },
    { "hot", .shape = PHASE_SHAPE, .help = "The first phase." },
    { "warm", .shape = PHASE_SHAPE, .help = "The second phase." },
    { "cold", .shape = PHASE_SHAPE, .help = "The third phase." },
    { "frozen", .shape = PHASE_SHAPE, .help = "The fourth phase." },
    { "delete", .shape = MAP_OF(delete_fields), .help = "When the data is deleted." },
    { 0 },
};

bool short_form_read_limits(Input rollover, PolicyDraft *draft, LifecycleMeasure shard)
{
    const ConditionKey keys[] = {
        { "max_age", .measure = MEASURE_AGE },
        { "min_index_age", .measure = MEASURE_AGE },
        { "max_size", .measure = MEASURE_BYTES },
        { "min_size", .measure = MEASURE_BYTES },
        { "max_primary_shard_size", .measure = shard },
        { "min_primary_shard_size", .measure = shard },
        { "max_docs", .measure = MEASURE_DOCUMENTS },
        { "min_doc_count", .measure = MEASURE_DOCUMENTS },
        { 0 },
    };
    Conditions conditions = { 0 };
    rollover.range.above_least = true;
    if (!draft_read_conditions(rollover, keys, NULL, &conditions))
        return false;
    for (const ConditionKey *key = keys; key->key; key += 2)
        if (tree_get(rollover.tree, key[0].key) && tree_get(rollover.tree, key[1].key))
            return input_fail(rollover, "%s and %s mean the same; keep one", key[0].key, key[1].key);
    if (conditions.count == 0)
        return input_fail(rollover, "give max_age, max_size or max_primary_shard_size");
    draft_begin_action(draft, "rollover");
    draft_add(draft, LIFE_ROLL_OVER)->conditions = conditions;
    return true;
}

static bool is_delete_phase(const PolicyDraft *draft)
{
    return g_str_equal(draft->next.phase, "delete");
}

bool short_form_check_phase(Input phase, const PolicyDraft *draft)
{
    const System *system = phase.loader->scenario->system;
    for (const Field *action = action_fields; action->key && !is_delete_phase(draft); action++)
        if (tree_get(phase.tree, action->key))
            return input_fail(input_get(phase, action->key), "this is an action of ILM, which %s does not run%s",
                              system->name, system->lifecycle ? "; paste the system's own policy as `policy`" : "");
    return read_fields(phase, is_delete_phase(draft) ? delete_fields : change_fields, NULL);
}

bool short_form_read_reads(Input phase, void *draft)
{
    Input reads = input_get(phase, "reads");
    if (!reads.tree)
        return true;
    draft_begin_action(draft, "reads");
    LifecycleStep *step = draft_add(draft, LIFE_SET_READS);
    step->polled = false;
    return read_rate(reads, &step->read_bytes_s);
}

bool short_form_read_settings(Input phase, void *draft)
{
    Input given = input_get(phase, "settings");
    SettingList settings = { 0 };
    if (given.tree && !read_live_data_settings(given, &settings))
        return false;
    if (settings.count > 0) {
        draft_begin_action(draft, "settings");
        draft_add(draft, LIFE_SET)->settings = settings;
    }
    return true;
}

static bool read_plain_phase(Input phase, void *draft)
{
    Input flag = input_get(phase, "force_merge");
    bool merges = false;
    if (!short_form_check_phase(phase, draft) || !short_form_read_reads(phase, draft) ||
        (flag.tree && !read_flag(flag, &merges)))
        return false;
    if (merges || is_delete_phase(draft)) {
        draft_begin_action(draft, merges ? "force_merge" : "delete");
        draft_add(draft, merges ? LIFE_FORCE_MERGE : LIFE_DELETE);
    }
    return short_form_read_settings(phase, draft);
}

bool short_form_read_plain(Input input, void *draft)
{
    Input rollover = input_get(input, "rollover");
    return (!rollover.tree || short_form_read_limits(rollover, draft, MEASURE_MEAN_SHARD_BYTES)) &&
           draft_read_phases(input, draft, read_plain_phase);
}
