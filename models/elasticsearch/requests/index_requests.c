/* Moves by POST _cluster/reroute, and the making, merging and deleting of indices. */
#include "models/elasticsearch/requests/acts.h"
#include "models/elasticsearch/settings/settings.h"

/* The reply would hold the whole state of the cluster. */
#define REROUTE "_cluster/reroute?filter_path=acknowledged"

static json_t *move_commands(const Cluster *cluster, const Act *act, bool backwards)
{
    json_t *commands = json_array();
    for (uint32_t i = 0; i < act->count; i++) {
        const ManualMove *move = &act->moves[backwards ? act->count - 1 - i : i];
        const Shard *shard = cluster_shard(cluster, move->shard);
        json_array_append_new(
            commands, json_pack("{s:{s:o, s:i, s:o, s:o}}", "move", "index",
                                json_text(cluster_data(cluster, shard->data)->name), "shard", (int)shard->number,
                                "from_node", json_text(cluster_node(cluster, backwards ? move->to : move->from)->name),
                                "to_node", json_text(cluster_node(cluster, backwards ? move->from : move->to)->name)));
    }
    return json_pack("{s:o}", "commands", commands);
}

static void check_arrival(const Console *console, const ManualMove *move, Procedure *procedure)
{
    const Shard *shard = cluster_shard(console->cluster, move->shard);
    const char *index = curl_index(console, shard->data, procedure),
               *to = cluster_node(console->cluster, move->to)->name;
    if (!index)
        return;
    Instruction *result = procedure_add(procedure, PART_RESULT, "Shard %u of %s has started on %s.", shard->number,
                                        cluster_data(console->cluster, shard->data)->name, to);
    curl_get(result, arena_printf(console->arena, "_cat/shards/%s?format=json&h=shard,state,node", index));
    instruction_shows(result, "{\"shard\":\"%u\",\"state\":\"STARTED\",\"node\":%s}", shard->number,
                      curl_json(console->arena, json_text(to)));
}

/* In one request, so that the balancer cannot act between two of them. */
void request_move(Console *console, const Act *act, Procedure *procedure)
{
    const Cluster *cluster = console->cluster;
    curl_change(procedure_add(procedure, PART_FIRST, "A dry run shows that the cluster would accept the request."),
                "POST", REROUTE "&dry_run=true", move_commands(cluster, act, false));
    curl_change(procedure_add(procedure, PART_ACTION, "Ask for the move%s.", act->count > 1 ? "s" : ""), "POST",
                REROUTE, move_commands(cluster, act, false));
    for (uint32_t i = 0; i < act->count; i++)
        check_arrival(console, &act->moves[i], procedure);
    curl_change(
        procedure_add(procedure, PART_UNDO,
                      "Once the copying has ended, move back. The cluster refuses if a rule forbids that by then."),
        "POST", REROUTE, move_commands(cluster, act, true));
}

/* NULL if a plain request cannot make it: it is mounted, split or cloned, or the cluster decides how it is stored. */
static json_t *creation_settings(const Console *console, const DataSpec *spec)
{
    const Scenario *scenario = console->cluster->scenario;
    SettingList values = settings_joined(console->arena, scenario->data_settings, spec->settings);
    for (const SettingValue *value = values.items; value < values.items + values.count; value++)
        if (value->row->fixed && !value->is_reset && !g_str_equal(value->key, SHARDS_KEY))
            return NULL;
    g_autoptr(json_t) all = request_settings_json(values);
    json_t *settings = json_object();
    EACH_MEMBER (all, key, value)
        if (!json_is_null(value))
            json_object_set(settings, key, value);
    json_object_set_new(settings, SHARDS_KEY, json_sprintf("%u", spec->shards));
    json_object_set_new(settings, REPLICAS_KEY, json_sprintf("%u", index_first_copies(scenario, spec) - 1));
    return settings;
}

void request_create_indices(Console *console, const Act *act, Procedure *procedure)
{
    procedure_add(procedure, PART_CAUTION,
                  "The request makes an empty index. Its mappings, aliases, lifecycle and data are yours to add.");
    for (uint32_t i = 0; i < act->count; i++) {
        const DataSet *data = cluster_data(console->cluster, act->targets[i]);
        const char *index = curl_index(console, act->targets[i], procedure);
        if (!index)
            continue;
        json_t *settings = creation_settings(console, data->spec);
        if (settings)
            curl_change(procedure_add(procedure, PART_ACTION, "Create %s.", data->name), "PUT", index,
                        json_pack("{s:o}", "settings", settings));
        else
            procedure_add(procedure, PART_ACTION,
                          "Make %s yourself. Its settings ask for a mount, a split, a clone or a kind of store, which "
                          "needs more than the scenario tells.",
                          data->name);
        Instruction *check = procedure_add(procedure, PART_CHECK, "The cluster has %s.", data->name);
        curl_get(check, arena_printf(console->arena, "_cat/indices/%s?format=json&h=pri", index));
        instruction_shows(check, "{\"pri\":\"%u\"}", data->spec->shards);
        curl_change(procedure_add(procedure, PART_UNDO, "Delete %s, with all that was written to it.", data->name),
                    "DELETE", index, NULL);
    }
}

void request_delete_indices(Console *console, const Act *act, Procedure *procedure)
{
    procedure_add(procedure, PART_CAUTION, "This destroys data.");
    for (uint32_t i = 0; i < act->count; i++) {
        const char *name = cluster_data(console->cluster, act->targets[i])->name;
        const char *index = curl_index(console, act->targets[i], procedure);
        if (!index)
            continue;
        curl_change(procedure_add(procedure, PART_ACTION, "Delete %s.", name), "DELETE", index, NULL);
        Instruction *check = procedure_add(procedure, PART_CHECK, "The cluster no longer has %s.", name);
        curl_get(check, arena_printf(console->arena, "_cat/indices/%s?format=json", index));
        instruction_shows(check, "index_not_found_exception");
    }
    procedure_add(procedure, PART_UNDO, "Only a snapshot that was taken before can bring the data back.");
}

void request_force_merge(Console *console, const Act *act, Procedure *procedure)
{
    Instruction *merge = procedure_add(procedure, PART_ACTION,
                                       "Merge each shard into one segment. A request returns when its merge ends, and "
                                       "the run sends them all at once.");
    for (uint32_t i = 0; i < act->count; i++) {
        const char *index = curl_index(console, act->targets[i], procedure);
        if (index)
            curl_send(merge, "POST", arena_printf(console->arena, "%s/_forcemerge?max_num_segments=1", index), NULL);
    }
    Instruction *result = procedure_add(procedure, PART_RESULT, "No merge is running.");
    curl_get(result, "_tasks?actions=indices:admin/forcemerge*");
    instruction_shows(result, "{\"nodes\":{}}");
    procedure_add(procedure, PART_UNDO, "A merge cannot be stopped or undone.");
}
