#include "models/elasticsearch/requests/curl.h"

#include <string.h>

const char *curl_json(Arena *arena, json_t *json)
{
    return arena_own(arena, json_dumps(arena_json(arena, json), JSON_COMPACT | JSON_ENCODE_ANY), free);
}

static const char *url_of(Arena *arena, const char *path)
{
    return arena_printf(arena, "\"$" URL_VARIABLE "/%s\"", path);
}

void curl_send(Instruction *instruction, const char *method, const char *path, json_t *body)
{
    Arena *arena = instruction->arena;
    instruction_add_line(instruction, "curl -sS -X %s %s%s", method, url_of(arena, path),
                         body ? " -H 'Content-Type: application/json' \\" : "");
    if (body)
        instruction_add_line(instruction, "  -d %s", shell_word(arena, curl_json(arena, body)));
}

void curl_get(Instruction *instruction, const char *path)
{
    instruction_add_line(instruction, "curl -sS %s", url_of(instruction->arena, path));
}

void curl_change(Instruction *instruction, const char *method, const char *path, json_t *body)
{
    curl_send(instruction, method, path, body);
    if (instruction->shows->len == 0)
        instruction_shows(instruction, "\"acknowledged\":true");
}

const char *curl_index(const Console *console, DataId index, Procedure *procedure)
{
    const DataSet *data = cluster_data(console->cluster, index);
    const char *name = data->name;
    /* Patterns, lists, _all, date arithmetic and the dots of a path. No real index has such a name. */
    if (strpbrk(name, "*,") || strchr("_-+<", *name) || g_str_equal(name, ".") || g_str_equal(name, "..")) {
        procedure_add(procedure, PART_CAUTION,
                      "No request names %s in its address, where the cluster would take that for other indices.", name);
        return NULL;
    }
    if (data->has_source || (data->spec->lifecycle && data->spec->lifecycle->is_stream))
        procedure_add(procedure, PART_CAUTION, "A lifecycle made %s in the run. Check its name in your cluster.", name);
    return arena_own(console->arena, g_uri_escape_string(name, NULL, FALSE), g_free);
}
