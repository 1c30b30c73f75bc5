/* PUT _cluster/settings and PUT INDEX/_settings. */
#include "models/elasticsearch/requests/acts.h"
#include "models/elasticsearch/settings/settings.h"

/* http.max_initial_line_length is 4 KiB. */
enum { MOST_PATH_BYTES = 2000 };

static json_t *value_json(const SettingValue *value)
{
    if (value->is_reset || (value->row->kind == SETTING_WORDS && value->words.count == 0 && value->affix))
        return json_null();
    g_autofree char *text = elasticsearch_setting_text(value);
    return json_text(text);
}

/* A scenario has a node's name in place of its id. */
static bool names_ids(const SettingValue *value)
{
    return g_strcmp0(value->affix, "_id") == 0 && !value->is_reset && value->words.count > 0;
}

json_t *request_settings_json(SettingList values)
{
    json_t *object = json_object();
    for (size_t i = 0; i < values.count; i++)
        if (!names_ids(&values.items[i]) && !setting_is_of_model(values.items[i].key))
            json_object_set_new(object, values.items[i].key, value_json(&values.items[i]));
    return object;
}

static void ask_for_ids(const Console *console, SettingList values, Part part, Procedure *procedure)
{
    for (size_t i = 0; i < values.count; i++)
        if (names_ids(&values.items[i]))
            curl_get(procedure_add(procedure, part,
                                   "Set %s yourself, to the ids of %s. The scenario has only the nodes' names, and "
                                   "this lists their ids.",
                                   values.items[i].key, console_join(console, values.items[i].words)),
                     "_cat/nodes?full_id=true&h=id,name");
}

/* A transient value would hide the persistent one. */
void request_put_cluster_settings(Instruction *instruction, json_t *values)
{
    json_t *cleared = json_object();
    EACH_MEMBER (values, key, value)
        json_object_set_new(cleared, key, json_null());
    curl_change(instruction, "PUT", "_cluster/settings",
                json_pack("{s:o, s:o}", "persistent", values, "transient", cleared));
}

static void expect_values(Instruction *instruction, json_t *values)
{
    Arena *arena = instruction->arena;
    EACH_MEMBER (values, key, value) {
        const char *name = curl_json(arena, json_text(key));
        if (json_is_null(value))
            instruction_lacks(instruction, "%s", name);
        else
            instruction_shows(instruction, "%s:%s", name, curl_json(arena, json_incref(value)));
    }
}

void request_check_cluster_settings(Instruction *instruction, json_t *values)
{
    curl_get(instruction, "_cluster/settings?flat_settings=true");
    expect_values(instruction, values);
}

void request_set_cluster(Console *console, const Act *act, Procedure *procedure)
{
    SettingList earlier = console_settings(console, OF_CLUSTER, act->settings);
    json_t *values = arena_json(console->arena, request_settings_json(act->settings));
    json_t *undone = arena_json(console->arena, request_settings_json(earlier));
    if (settings_find(act->settings, ALLOCATION "exclude._name") && console->drained->len > 0) {
        json_object_update_new(undone, request_exclusion(console, NULL, NULL));
        procedure_add(procedure, PART_CAUTION, "The new list of excluded names ends the drains of earlier steps.");
        g_array_set_size(console->drained, 0);
    }
    if (json_object_size(values) > 0) {
        request_put_cluster_settings(procedure_add(procedure, PART_ACTION, "Send the new values."),
                                     json_incref(values));
        request_check_cluster_settings(procedure_add(procedure, PART_CHECK, "The values are in force."), values);
    }
    ask_for_ids(console, act->settings, PART_ACTION, procedure);
    if (json_object_size(undone) > 0)
        request_put_cluster_settings(
            procedure_add(procedure, PART_UNDO, "Send the earlier values. Null is the default."), json_incref(undone));
    ask_for_ids(console, earlier, PART_UNDO, procedure);
}

/* An index's `copies` comes before the setting. */
static json_t *earlier_values(const Console *console, DataId index, SettingList earlier)
{
    json_t *values = request_settings_json(earlier);
    const DataSpec *spec = cluster_data(console->cluster, index)->spec;
    if (settings_find(earlier, REPLICAS_KEY) && !console_has_changed(console, index, REPLICAS_KEY))
        json_object_set_new(values, REPLICAS_KEY,
                            json_sprintf("%u", index_first_copies(console->cluster->scenario, spec) - 1));
    return values;
}

typedef struct {
    Instruction *action, *undo;
    json_t *values, *earlier;
    GString *indices; /* with the same earlier values, and not yet written */
    Procedure *procedure;
} IndexBatch;

static void write_batch(IndexBatch *batch)
{
    if (batch->indices->len == 0)
        return;
    Procedure *procedure = batch->procedure;
    if (!batch->action) {
        batch->action = procedure_add(procedure, PART_ACTION, "Send the new values.");
        batch->undo = procedure_add(procedure, PART_UNDO, "Send the earlier values. Null is the default.");
    }
    const char *path = arena_printf(procedure->arena, "%s/_settings", batch->indices->str);
    curl_change(batch->action, "PUT", path, json_incref(batch->values));
    if (json_object_size(batch->earlier) > 0)
        curl_change(batch->undo, "PUT", path, json_incref(batch->earlier));
    Instruction *check = procedure_add(procedure, PART_CHECK, "The values are in force.");
    curl_get(check, arena_printf(procedure->arena, "%s?flat_settings=true", path));
    expect_values(check, batch->values);
    g_string_truncate(batch->indices, 0);
}

void request_set_indices(Console *console, const Act *act, Procedure *procedure)
{
    IndexBatch batch = { .values = arena_json(console->arena, request_settings_json(act->settings)),
                         .indices = arena_string(console->arena),
                         .procedure = procedure };
    for (uint32_t i = 0; i < act->count; i++) {
        SettingList earlier = console_settings(console, act->targets[i], act->settings);
        ask_for_ids(console, earlier, PART_UNDO, procedure);
        const char *index = json_object_size(batch.values) > 0 ? curl_index(console, act->targets[i], procedure) : NULL;
        if (!index)
            continue;
        json_t *values = arena_json(console->arena, earlier_values(console, act->targets[i], earlier));
        if (!json_equal(values, batch.earlier) || batch.indices->len > MOST_PATH_BYTES)
            write_batch(&batch);
        batch.earlier = values;
        g_string_append_printf(batch.indices, "%s%s", batch.indices->len > 0 ? "," : "", index);
    }
    write_batch(&batch);
    ask_for_ids(console, act->settings, PART_ACTION, procedure);
}
