/* The replies about policies, data streams, aliases, templates and shutdowns. */
#include "models/import/elasticsearch/lifecycle/dumps.h"

/* In 1973. */
#define EARLIEST_MS 1e11

LifecycleDumps *elastic_lifecycle_dumps_new(Arena *arena)
{
    LifecycleDumps *dumps = arena_alloc(arena, 1, sizeof *dumps);
    json_t **maps[] = { &dumps->ilm_users,     &dumps->ilm_policies,        &dumps->ism_policies,
                        &dumps->ilm_explained, &dumps->ism_explained,       &dumps->data_streams,
                        &dumps->aliases,       &dumps->rollovers,           &dumps->index_templates,
                        &dumps->shutdowns,     &dumps->component_templates, &dumps->legacy_templates };
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        *maps[i] = arena_json(arena, json_object());
    dumps->clock_ms = NAN;
    return dumps;
}

static json_t *first_member(const json_t *object)
{
    return json_object_iter_value(json_object_iter((json_t *)object));
}

static bool lacks(const Dump *dump, const char *owner, const char *what, GError **error)
{
    return input_error(dump->name, error, "%.255s lacks %s", owner, what);
}

static bool check_amounts(const Dump *dump, const char *owner, const json_t *json, const char *const *paths,
                          GError **error)
{
    const char *odd = json_find_non_amount(json, paths);
    return !odd || input_error(dump->name, error, "%.255s: %s " NOT_AN_AMOUNT, owner, odd);
}

static bool check_times(const Dump *dump, const char *owner, const json_t *json, const char *const *paths,
                        GError **error)
{
    for (const char *const *path = paths; *path; path++)
        if (json_number_at(json, *path) > 0 && json_number_at(json, *path) < EARLIEST_MS)
            return input_error(dump->name, error, "%.255s: %s is too small for milliseconds since 1970", owner, *path);
    return check_amounts(dump, owner, json, paths, error);
}

/* Of a list whose items have their name at `key`, and what is kept at `part`, or in the item itself without one. */
static bool keep_by_name(const Dump *dump, json_t *kept, const char *list, const char *key, const char *part,
                         GError **error)
{
    const json_t *items = json_at(dump->json, list);
    EACH_ELEMENT (items, item) {
        json_t *value = part ? json_at(item, part) : item;
        if (!json_text_at(item, key) || !json_is_object(value))
            return input_error(dump->name, error, "item %zu of %s lacks its %s", item_index + 1, list,
                               json_text_at(item, key) ? part : key);
        json_object_set(kept, json_text_at(item, key), value);
    }
    return true;
}

static bool is_asked_as(const Dump *dump, const char *pattern)
{
    return g_regex_match_simple(pattern, dump->name, G_REGEX_RAW, 0) ||
           (dump->request && g_regex_match_simple(pattern, dump->request, G_REGEX_RAW, 0));
}

static bool knows_ilm_policies(const Dump *dump)
{
    return json_is_object(json_at(first_member(dump->json), "policy/phases"));
}

static bool read_ilm_policies(Elastic *elastic, const Dump *dump, GError **error)
{
    elastic_mark_product(elastic, false, "ILM's policies");
    EACH_MEMBER (dump->json, name, entry) {
        if (!json_is_object(json_at(entry, "policy/phases")))
            return lacks(dump, name, "its policy's phases", error);
        json_object_set(elastic->lifecycles->ilm_policies, name, json_at(entry, "policy"));
        const json_t *users = json_at(entry, "in_use_by/indices");
        EACH_ELEMENT (users, index)
            if (json_is_string(index))
                json_object_set_new(elastic->lifecycles->ilm_users, json_string_value(index), json_string(name));
    }
    return true;
}

static bool knows_ilm_explain(const Dump *dump)
{
    const json_t *indices = json_at(dump->json, "indices");
    return json_at(first_member(indices), "managed") ||
           (json_is_object(indices) && json_object_size(indices) == 0 && json_object_size(dump->json) == 1);
}

static bool read_ilm_explain(Elastic *elastic, const Dump *dump, GError **error)
{
    static const char *const times[] = { "index_creation_date_millis", "lifecycle_date_millis", "phase_time_millis",
                                         "step_time_millis", NULL };
    json_t *indices = json_at(dump->json, "indices");
    if (json_object_size(indices) > 0)
        elastic_mark_product(elastic, false, "ILM's explanation");
    EACH_MEMBER (indices, name, entry) {
        if (json_true_at(entry, "managed") && !json_text_at(entry, "policy"))
            return lacks(dump, name, "the name of its policy", error);
        if (!check_times(dump, name, entry, times, error))
            return false;
    }
    json_object_update(elastic->lifecycles->ilm_explained, indices);
    return true;
}

/* The status of snapshots' lifecycles reads the same, and a diagnostics bundle has both. */
static bool knows_ilm_status(const Dump *dump)
{
    return json_text_at(dump->json, "operation_mode") && json_object_size(dump->json) == 1 &&
           !is_asked_as(dump, "slm[_/.-]status");
}

static bool read_mode(Elastic *elastic, const Dump *dump, const json_t *status, GError **error)
{
    elastic->lifecycles->is_ilm_stopped = !json_is_word_at(status, "operation_mode", "running");
    return !elastic->lifecycles->is_ilm_stopped || json_is_word_at(status, "operation_mode", "stopping") ||
           json_is_word_at(status, "operation_mode", "stopped") ||
           input_error(dump->name, error, "operation_mode is none of RUNNING, STOPPING and STOPPED");
}

static bool read_ilm_status(Elastic *elastic, const Dump *dump, GError **error)
{
    return read_mode(elastic, dump, dump->json, error);
}

static bool knows_ism_policies(const Dump *dump)
{
    return (json_is_array(json_at(dump->json, "policies")) && json_at(dump->json, "total_policies")) ||
           json_at(json_array_get(json_at(dump->json, "policies"), 0), "policy/states") ||
           (json_text_at(dump->json, "_id") && json_at(dump->json, "policy/states"));
}

/* ISM's lists have 20 items unless more are asked for. */
static bool is_whole(Elastic *elastic, const Dump *dump, const char *total, size_t count)
{
    if (json_number_at(dump->json, total) > (double)count)
        imported_note(elastic->imported, "%s has only %zu of its %.0f entries; ask with ?size=10000", dump->name, count,
                      json_number_at(dump->json, total));
    return json_number_at(dump->json, total) <= (double)count;
}

static bool read_ism_policies(Elastic *elastic, const Dump *dump, GError **error)
{
    LifecycleDumps *dumps = elastic->lifecycles;
    dumps->has_ism_policies = true;
    if (json_text_at(dump->json, "_id"))
        json_object_set(dumps->ism_policies, json_text_at(dump->json, "_id"), json_at(dump->json, "policy"));
    is_whole(elastic, dump, "total_policies", json_array_size(json_at(dump->json, "policies")));
    if (!keep_by_name(dump, dumps->ism_policies, "policies", "_id", "policy", error))
        return false;
    EACH_MEMBER (dumps->ism_policies, name, policy)
        if (!json_is_array(json_at(policy, "states")))
            return lacks(dump, name, "its policy's states", error);
    return true;
}

static bool knows_ism_explain(const Dump *dump)
{
    const json_t *first = first_member(dump->json);
    return json_at(dump->json, "total_managed_indices") ||
           json_object_get(first, "index.plugins.index_state_management.policy_id") ||
           json_object_get(first, "index.opendistro.index_state_management.policy_id");
}

static bool read_ism_explain(Elastic *elastic, const Dump *dump, GError **error)
{
    static const char *const times[] = { "index_creation_date", "state/start_time", "step/start_time", NULL };
    size_t count = 0;
    EACH_MEMBER (dump->json, name, entry) {
        if (!json_is_object(entry))
            continue;
        if (!check_times(dump, name, entry, times, error))
            return false;
        json_object_set(elastic->lifecycles->ism_explained, name, entry);
        count++;
    }
    if (is_whole(elastic, dump, "total_managed_indices", count) && !is_asked_as(dump, "_ism/explain/[^*?\\s]"))
        elastic->lifecycles->explains_all_of_ism = true;
    return true;
}

static bool knows_data_streams(const Dump *dump)
{
    const json_t *streams = json_at(dump->json, "data_streams");
    return json_at(json_array_get(streams, 0), "indices") ||
           (json_is_array(streams) && json_array_size(streams) == 0 && json_object_size(dump->json) == 1);
}

static bool read_data_streams(Elastic *elastic, const Dump *dump, GError **error)
{
    elastic->lifecycles->has_data_streams = true;
    if (!keep_by_name(dump, elastic->lifecycles->data_streams, "data_streams", "name", NULL, error))
        return false;
    EACH_MEMBER (elastic->lifecycles->data_streams, name, stream) {
        const json_t *indices = json_at(stream, "indices");
        if (!check_amounts(dump, name, stream, (const char *[]){ "generation", NULL }, error))
            return false;
        EACH_ELEMENT (indices, index)
            if (!json_text_at(index, "index_name"))
                return lacks(dump, name, "the index_name of one of its indices", error);
    }
    return true;
}

/* The cluster state lists only the aliases' names. */
void elastic_keep_aliases(Elastic *elastic, const char *index, const json_t *metadata)
{
    json_t *aliases = json_at(metadata, "aliases");
    if (json_is_object(aliases))
        json_object_update(json_member(elastic->lifecycles->aliases, index, json_object), aliases);
    EACH_ELEMENT (aliases, alias)
        if (json_is_string(alias))
            json_member(json_member(elastic->lifecycles->aliases, index, json_object), json_string_value(alias),
                        json_object);
    if (json_object_size(json_at(metadata, "rollover_info")) > 0)
        json_object_set(elastic->lifecycles->rollovers, index, json_at(metadata, "rollover_info"));
}

static bool knows_aliases(const Dump *dump)
{
    return json_is_object(json_at(first_member(dump->json), "aliases")) &&
           json_object_size(first_member(dump->json)) == 1;
}

static bool read_aliases(Elastic *elastic, const Dump *dump, G_GNUC_UNUSED GError **error)
{
    EACH_MEMBER (dump->json, index, entry)
        elastic_keep_aliases(elastic, index, entry);
    return true;
}

static bool knows_templates(const Dump *dump)
{
    return json_is_array(json_at(dump->json, "index_templates")) ||
           json_is_array(json_at(dump->json, "component_templates"));
}

static bool read_templates(Elastic *elastic, const Dump *dump, GError **error)
{
    LifecycleDumps *dumps = elastic->lifecycles;
    return keep_by_name(dump, dumps->index_templates, "index_templates", "name", "index_template", error) &&
           keep_by_name(dump, dumps->component_templates, "component_templates", "name", "component_template", error);
}

static bool knows_legacy_templates(const Dump *dump)
{
    return json_is_array(json_at(first_member(dump->json), "index_patterns"));
}

static bool read_legacy_templates(Elastic *elastic, const Dump *dump, G_GNUC_UNUSED GError **error)
{
    json_object_update(elastic->lifecycles->legacy_templates, dump->json);
    return true;
}

static bool knows_shutdowns(const Dump *dump)
{
    const json_t *nodes = json_at(dump->json, "nodes"), *first = json_array_get(nodes, 0);
    return first ? json_at(first, "node_id") && json_at(first, "type")
                 : json_is_array(nodes) && json_object_size(dump->json) == 1;
}

static bool read_shutdowns(Elastic *elastic, const Dump *dump, GError **error)
{
    if (json_array_size(json_at(dump->json, "nodes")) > 0)
        elastic_mark_product(elastic, false, "shutdown markers");
    return keep_by_name(dump, elastic->lifecycles->shutdowns, "nodes", "node_id", NULL, error);
}

/* Only its request or its file's name tells what an empty object is the reply to. */
static bool knows_empty_reply(const Dump *dump)
{
    return json_is_object(dump->json) && json_object_size(dump->json) == 0 &&
           is_asked_as(dump, "(alias|template|ilm.polic)[^/]*$");
}

static const struct {
    DumpKnows *knows;
    bool (*read)(Elastic *elastic, const Dump *dump, GError **error);
} replies[] = {
    { knows_ilm_policies, read_ilm_policies },
    { knows_ilm_explain, read_ilm_explain },
    { knows_ilm_status, read_ilm_status },
    { knows_ism_policies, read_ism_policies },
    { knows_ism_explain, read_ism_explain },
    { knows_data_streams, read_data_streams },
    { knows_aliases, read_aliases },
    { knows_templates, read_templates },
    { knows_legacy_templates, read_legacy_templates },
    { knows_shutdowns, read_shutdowns },
    { knows_empty_reply, read_aliases },
};

static size_t find_reply(const Dump *dump)
{
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(replies) && !replies[kind].knows(dump))
        kind++;
    return kind;
}

bool elastic_knows_lifecycles(const Dump *dump)
{
    return find_reply(dump) < G_N_ELEMENTS(replies);
}

bool elastic_read_lifecycles(void *state, const Dump *dump, GError **error)
{
    return replies[find_reply(dump)].read(elastic_open(state, dump), dump, error);
}

/* The replies of their own say more, so they stay. */
bool elastic_read_lifecycles_of_state(Elastic *elastic, const Dump *dump, GError **error)
{
    LifecycleDumps *dumps = elastic->lifecycles;
    const json_t *metadata = json_at(dump->json, "metadata"), *ilm = json_at(metadata, "index_lifecycle");
    json_t *policies = json_at(ilm, "policies");
    EACH_MEMBER (policies, name, entry)
        if (json_is_object(json_at(entry, "policy/phases")) && !json_object_get(dumps->ilm_policies, name))
            json_object_set(dumps->ilm_policies, name, json_at(entry, "policy"));
    json_object_update_missing(dumps->data_streams, json_at(metadata, "data_stream/data_stream"));
    json_object_update_missing(dumps->index_templates, json_at(metadata, "index_template/index_template"));
    json_object_update_missing(dumps->component_templates, json_at(metadata, "component_template/component_template"));
    json_object_update_missing(dumps->legacy_templates, json_at(metadata, "templates"));
    json_object_update_missing(dumps->shutdowns, json_at(metadata, "node_shutdown/nodes"));
    const json_t *status = json_at(metadata, "lifecycle_operation");
    return !json_at(status, "operation_mode") || read_mode(elastic, dump, status, error);
}

void elastic_keep_clock(Elastic *elastic, double time_ms)
{
    elastic->lifecycles->clock_ms = fmax(elastic->lifecycles->clock_ms, time_ms);
}

enum { ALIAS, INDEX, FILTER, ROUTING, IS_WRITE_INDEX };
static const Column alias_columns[] = {
    { "alias a", CELL_WORD, .is_key = true },
    { "index i idx", CELL_WORD, .is_key = true },
    { "filter f fi", CELL_STAR, .is_key = false },
    { "routing.index ri routingIndex routing.search rs routingSearch", CELL_WORD, .is_key = false },
    { "is_write_index w isWriteIndex", CELL_WORD, .is_key = false },
};

const TableKind elastic_alias_table = {
    "_cat/aliases",
    alias_columns,
    G_N_ELEMENTS(alias_columns),
    (const char *const[]){ "alias index filter routing.index routing.search is_write_index", NULL },
    .most_rows = SCENARIO_MAX_DATA_SETS,
    .resembles_prose = true,
};

static bool take_alias(void *context, const CatRow *row, GError **error)
{
    const char *writes = row->cells[IS_WRITE_INDEX];
    if (writes && !cell_is_one_of("true false -", writes))
        return source_location_fail(row->location, error, "\"%.80s\" cannot be the is_write_index in _cat/aliases",
                                    writes);
    json_t *aliases = json_member(((Elastic *)context)->lifecycles->aliases, row->cells[INDEX], json_object);
    json_t *alias = json_member(aliases, row->cells[ALIAS], json_object);
    if (writes && cell_is_one_of("true", writes))
        json_object_set_new(alias, "is_write_index", json_true());
    return true;
}

bool elastic_knows_alias_table(const Dump *dump)
{
    return table_is(&elastic_alias_table, dump);
}

bool elastic_read_alias_table(void *state, const Dump *dump, GError **error)
{
    return table_read(&elastic_alias_table, dump, take_alias, elastic_open(state, dump), error);
}
