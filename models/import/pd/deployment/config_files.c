/* tikv.toml and pd.toml. */
#include <stdlib.h>

#include "models/import/modules/toml.h"
#include "models/import/pd/pd_import.h"
#include "models/systems.h"
#include "sim/util/module.h"

/* The library recurses for each part of a dotted key. */
enum { MOST_DOTS_IN_LINE = 500 };
enum { MOST_LINES_SEARCHED = 2000 };

/* A table or a dotted key that only TiKV or PD has, or else a key of theirs in a table that other programs have too. */
#define OWN_TABLES                                                                                                     \
    "(raftstore|coprocessor|rocksdb|raftdb|readpool|raft-engine|schedule|replication|replication-mode|label-property)"
#define OWN_KEYS                                                                                                       \
    "(snap-(io-max|max-write)-bytes-per-sec|concurrent-(send|recv)-snap-limit|reserve-space|(qps|byte)-threshold"      \
    "|grpc-concurrency|advertise-status-addr)"
#define TOML_SIGN                                                                                                      \
    "^[ \t]*(\\[+[ \t]*\"?" OWN_TABLES "\"?[ \t]*[].]|\\[server\\.labels]|" OWN_TABLES "\\.[\\w.-]+[ \t]*="            \
    "|(\\w+\\.)?" OWN_KEYS "[ \t]*=|(server\\.)?labels[ \t]*=[ \t]*\\{)"
/* TiFlash runs a TiKV of its own, whose file says nothing of the others. */
#define TIFLASH_SIGN "^[ \t]*(\\[flash[].]|engine-addr[ \t]*=)"

/* A file may hold only a few lines, in a table such as [storage] that other programs have too. */
static bool has_modelled_setting(const Dump *file)
{
    g_autoptr(GRegex) regex = g_regex_new("^[ \t]*(?:\\[[ \t]*([\\w.-]+)[ \t]*]|([\\w.-]+)[ \t]*=)",
                                          G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) table = g_string_new(NULL);
    g_regex_match_full(regex, file->text, (gssize)file->length, 0, 0, &match, NULL);
    for (int lines = 0; lines < MOST_LINES_SEARCHED && g_match_info_matches(match); lines++) {
        g_autofree char *title = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 2);
        if (*title)
            g_string_printf(table, "%.200s.", title);
        g_autofree char *key = *title ? NULL : g_strconcat(table->str, name, NULL);
        if (key && strchr(key, '.') &&
            (pd_is_scheduling_key(key) || system_modelled_setting(system_named(systems, "pd"), key, NULL)))
            return true;
        g_match_info_next(match, NULL);
    }
    return false;
}

bool pd_find_config_file(Dump *file)
{
    return (dump_has_line(file, TOML_SIGN) || has_modelled_setting(file)) && !dump_has_line(file, TIFLASH_SIGN);
}

static bool check_depth(const Dump *dump, GError **error)
{
    unsigned dots = 0;
    for (const char *at = dump->text; at < dump->text + dump->length; at++) {
        dots = *at == '\n' ? 0 : dots + (*at == '.');
        if (dots > MOST_DOTS_IN_LINE)
            return source_location_fail(dump_location(dump, at), error, "past the limit of %d dots in a line",
                                        MOST_DOTS_IN_LINE);
    }
    return true;
}

static json_t *parse_toml(const Dump *dump, GError **error)
{
    const TomlReader *reader = module_require("toml", TOML_READER_SYMBOL, "toml++ (libtomlplusplus)", error);
    if (!reader || !check_depth(dump, error))
        return NULL;
    TomlReply reply = reader->to_json(dump->text, dump->length);
    json_error_t fault;
    json_t *json = reply.line > 0 ? NULL : json_loads(reply.text, 0, &fault);
    if (!json)
        source_location_fail((SourceLocation){ dump->name, reply.line, reply.column }, error, "the TOML is broken: %s",
                             reply.line > 0 ? reply.text : fault.text);
    free(reply.text);
    return json;
}

static bool is_of_pd(const json_t *json)
{
    return json_at(json, "schedule") || json_at(json, "replication") || json_at(json, "replication-mode") ||
           json_at(json, "label-property") || json_at(json, "pd-server");
}

bool pd_read_config_file(void *state, const Dump *dump, GError **error)
{
    PdImport *import = state;
    g_autoptr(json_t) json = parse_toml(dump, error);
    if (!json)
        return false;
    g_autoptr(json_t) flat = pd_flatten(json);
    if (!is_of_pd(json)) {
        json_array_append_new(import->deployment.tikv_files,
                              json_pack("{so sO}", "file", json_text(dump->name), "config", flat));
        return true;
    }
    EACH_MEMBER (flat, key, value) {
        const json_t *earlier = json_object_get(import->deployment.pd_file, key);
        if (pd_is_scheduling_key(key) && earlier && !json_equal(earlier, value))
            return input_error(dump->name, error, "%.200s differs from an earlier pd.toml; keep one, or " PD_ADD_CONFIG,
                               key);
    }
    json_object_update(import->deployment.pd_file, flat);
    return true;
}
