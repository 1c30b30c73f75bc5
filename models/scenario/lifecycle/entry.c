/* The `lifecycle` of a data entry: its policy in either form, and where the entry stands in it. */
#include "models/scenario/lifecycle/draft.h"
#include "models/scenario/lifecycle/short_form.h"
#include "models/scenario/lifecycle/stream.h"

#define LIFECYCLE(member) .offset = offsetof(LifecycleSpec, member)
#define AN_AGE .range = { .most = 20 * 365 * 86400.0 }

static bool check_name(Input input, G_GNUC_UNUSED void *target)
{
    return read_name(input, &(const char *){ NULL });
}

static const Field own_fields[] = {
    { "age", read_time, LIFECYCLE(age_ns), AN_AGE, .help = "How long the lifecycle has been running at time 0." },
    { "data_stream", read_flag, LIFECYCLE(is_data_stream), .help = "False for indices behind an alias." },
    { "generation", .shape = LIKE(read_count), .help = "The number of the stream's newest present data set." },
    { "stream", check_name, .shape = LIKE(read_name), .help = "The entry whose present data set this is." },
    { "rolled_over", read_time, LIFECYCLE(rolled_over_ns), AN_AGE, .help = "How long ago it rolled over." },
    { "phase", check_name, .shape = LIKE(read_name), .help = "The phase or state that it is in at time 0." },
    { "phase_age", read_time, LIFECYCLE(phase_age_ns), AN_AGE, .help = "How long it has been in that phase." },
    { "action", check_name, .shape = LIKE(read_name), .help = "The action under way; without it, all are done." },
    { "successor", check_name, .shape = LIKE(read_name), .help = "The data set that this action has made already." },
    { 0 },
};

/* What the servers print around a policy. */
static const Field wrapper_fields[] = {
    { "policy", .shape = &any_map_shape, .help = "The policy of ILM or ISM, as it is." },
    { .key = "policies" },
    { .key = "total_policies" },
    { .key = "version" },
    { .key = "modified_date" },
    { .key = "modified_date_millis" },
    { .key = "in_use_by" },
    { .key = "_id" },
    { .key = "_version" },
    { .key = "_seq_no" },
    { .key = "_primary_term" },
    { 0 },
};

static const Field policy_field[] = { { "policy", .shape = &any_map_shape, .help = "The policy of ILM or ISM." },
                                      { 0 } };

const Shape lifecycle_shape = { .tables = TABLES(short_form_fields, own_fields, policy_field),
                                .extra = EXTRA_PASTED_POLICY };

static bool has_key(const Tree *tree, const char *key)
{
    return tree->kind == TREE_MAP && tree_get(tree, key);
}

static bool is_bare_policy(const Tree *tree)
{
    return has_key(tree, "phases") || has_key(tree, "states");
}

/* As GET _ilm/policy gives them. */
static bool is_policies_by_name(const Tree *tree)
{
    return tree->kind == TREE_MAP && tree->count > 0 && !has_key(tree, "policy") && has_key(tree->items[0], "policy");
}

static bool is_wrapper(const Tree *tree)
{
    return has_key(tree, "policy") || has_key(tree, "policies");
}

static bool unwrap(Input *input)
{
    while (!is_bare_policy(input->tree)) {
        Input several = *input;
        if (is_wrapper(input->tree)) {
            if (!input_check_keys(*input, (const Field *[]){ wrapper_fields, own_fields, NULL }))
                return false;
            several = input_get(*input, "policies");
            if (!several.tree) {
                *input = input_get(*input, "policy");
                continue;
            }
            if (!input_is_list(several))
                return false;
        } else if (!is_policies_by_name(input->tree)) {
            return input_fail(*input, "expected a policy, with ILM's `phases` or ISM's `states`");
        }
        if (several.tree->count != 1)
            return input_fail(several, "here are %u policies; paste one", several.tree->count);
        *input = input_item(several, 0);
    }
    return true;
}

static bool read_pasted(Input input, PolicyDraft *draft)
{
    const System *system = input.loader->scenario->system;
    if (!unwrap(&input))
        return false;
    if (system->lifecycle && has_key(input.tree, system->lifecycle->readers->policy_key))
        return system->lifecycle->readers->read_policy(input, draft);
    return input_fail(input, "this is a policy of %s, but %s runs %s; set `system`, or use the short form",
                      has_key(input.tree, "phases") ? "ILM" : "ISM", system->name,
                      system->lifecycle ? system->lifecycle->name : "none");
}

/* A member of a stream that gives no policy is left without. */
static bool read_policy(Input input, LifecycleSpec *lifecycle)
{
    const LifecycleManager *manager = input.loader->scenario->system->lifecycle;
    g_auto(PolicyDraft) draft = draft_start(input.arena, manager);
    Input rest = input;
    for (const Field *field = own_fields; field->key; field++)
        if (has_key(rest.tree, field->key))
            rest.tree = tree_with_key(input.arena, rest.tree, field->key, NULL);
    if (rest.tree->count == 0 && has_key(input.tree, "stream"))
        return true;
    draft.is_short_form = !is_bare_policy(rest.tree) && !is_wrapper(rest.tree) && !is_policies_by_name(rest.tree);
    if (draft.is_short_form ? !input_check_keys(input, lifecycle_shape.tables) ||
                                  !(manager ? manager->readers->read_short_form : short_form_read_plain)(input, &draft)
                            : !read_pasted(rest, &draft))
        return false;
    lifecycle->policy = draft_finish(&draft);
    return true;
}

static bool refuse_keys(Input input, const char *const *keys, const char *why)
{
    for (; *keys; keys++)
        if (has_key(input.tree, *keys))
            return input_fail(input_get(input, *keys), "%s", why);
    return true;
}

static bool check_present(Input input, const DataSpec *data)
{
    const LifecycleSpec *lifecycle = data->lifecycle;
    if (input.loader->event)
        return input_fail(input, "created data is new; only entries of `data` can have a `stream` or a `phase`");
    if (lifecycle->rolled_over_ns != SIM_NEVER && lifecycle->rolled_over_ns > lifecycle->age_ns)
        return input_fail(input_get(input, "rolled_over"), "this is before the data set was made; raise its `age`");
    if (has_key(input.tree, "stream") && lifecycle->rolled_over_ns == SIM_NEVER && data->naming.count > 1)
        return input_fail(input, "one data set takes the stream's writes; leave out `count`, or give `rolled_over`");
    return refuse_keys(input, (const char *[]){ "generation", "data_stream", NULL }, "only a stream has this") &&
           (has_key(input.tree, "phase") ||
            refuse_keys(input, (const char *[]){ "action", "phase_age", "successor", NULL }, "this needs a `phase`"));
}

static bool check_stream_later(Input input, void *data)
{
    loader_check_later(input, stream_check, data);
    return true;
}

static bool read_stream(Input input, DataSpec *data)
{
    Input generation = input_get(input, "generation"), rollover = input_get(input, "rollover");
    Input at = rollover.tree ? rollover : input;
    if (data->naming.count > 0 || (input.loader->event && input.loader->event->every_ns > 0))
        return input_fail(at, "it makes the data sets one after another; leave out `count` and `every`");
    if (data->placement.row_starts || data->size_bytes.count > 1 || data->size_bytes.items[0] > 0)
        return input_fail(at, "its data sets start empty; leave out `shard_size`, `placement` and `shard_table`, and "
                              "give the lifecycle an `age` to have older data at time 0");
    uint32_t number = 0;
    generation.range.most = 1e9;
    if (generation.tree && !read_count(generation, &number))
        return false;
    if (generation.tree)
        g_hash_table_insert(input.loader->data.numbers, (char *)data->naming.name, GUINT_TO_POINTER(number));
    data->naming.count = 1;
    loader_check_later(input, check_stream_later, data);
    return true;
}

static bool check_age(Input age, const DataSpec *data)
{
    const LifecycleSpec *lifecycle = data->lifecycle;
    if (lifecycle->age_ns == 0)
        return true;
    if (age.loader->event)
        return input_fail(age, "created data is new; only entries of `data` can have an age");
    if (data->placement.row_starts)
        return input_fail(age, "the system places data of an age; leave out `placement` or `shard_table`, or say "
                               "which `phase` it is in");
    return lifecycle->is_stream || lifecycle->age_ns < lifecycle->policy->deleted_at_ns ||
           input_fail(age, "data this old would be deleted already");
}

bool read_lifecycle(Input input, void *target)
{
    DataSpec *data = target;
    LifecycleSpec *lifecycle = arena_alloc(input.arena, 1, sizeof *lifecycle);
    *lifecycle = (LifecycleSpec){ .is_data_stream = true, .rolled_over_ns = SIM_NEVER };
    data->lifecycle = lifecycle;
    input.range = (Range){ 0 };
    if (!input_is_map(input) || !read_policy(input, lifecycle) || !read_known_fields(input, own_fields, lifecycle))
        return false;
    lifecycle->is_present = has_key(input.tree, "stream") || has_key(input.tree, "phase");
    if (lifecycle->is_present) {
        loader_check_later(input, stream_place_present, data);
        return check_present(input, data);
    }
    lifecycle->is_stream =
        lifecycle->policy->rollover || has_key(input.tree, "data_stream") || has_key(input.tree, "generation");
    return refuse_keys(input, (const char *[]){ "rolled_over", "phase_age", "action", "successor", NULL },
                       "this needs a `stream` or a `phase`") &&
           (!lifecycle->is_stream || read_stream(input, data)) && check_age(input_get(input, "age"), data);
}
