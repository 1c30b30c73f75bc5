/* The scenario that lays the fitted values over the given one. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/calibrate/calibration.h"
#include "models/import/sealed_file.h"
#include "models/import/yaml_text.h"
#include "models/systems.h"
#include "sim/util/each.h"

/* A relative name lets the two files move together. It is safe only downwards from a real folder. */
static char *name_to_include(const char *scenario_path, const char *path, GError **error)
{
    g_autofree char *given_folder = g_path_get_dirname(scenario_path), *name = g_path_get_basename(scenario_path);
    g_autofree char *output_folder = g_path_get_dirname(path);
    g_autofree char *from = realpath(output_folder, NULL);
    g_autofree char *to = from ? realpath(given_folder, NULL) : NULL;
    if (!to) {
        input_error(path, error, "nothing was written: %s", g_strerror(errno));
        return NULL;
    }
    g_autofree char *whole = g_build_filename(to, name, NULL), *start = g_strconcat(from, "/", NULL);
    bool is_below = g_str_has_prefix(whole, start) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    return g_strdup(whole + (is_below ? strlen(start) : 0));
}

static void put_change(json_t *holder, const Change *change)
{
    static const char *const places[] = { [CHANGE_SETTING] = "settings",
                                          [CHANGE_NODE_SETTING] = "settings",
                                          [CHANGE_DISK] = "disk",
                                          [CHANGE_NIC] = NULL,
                                          [CHANGE_UPLINK] = "network" };
    json_t *place = places[change->kind] ? json_member(holder, places[change->kind], json_object) : holder;
    json_object_set_new(place, change->key, json_string(change->text));
}

static void append_changes(GString *out, const GArray *changes)
{
    g_autoptr(json_t) cluster = json_object();
    g_autoptr(json_t) nodes = json_object();
    EACH_ITEM (changes, const Change, change) {
        if (!change->entries) {
            put_change(cluster, change);
            continue;
        }
        EACH_POINTER (change->entries, const NodeSpec, spec) {
            json_t *entry = json_member(nodes, spec->naming.name, json_object);
            json_object_set_new(entry, "name", json_string(spec->naming.name));
            put_change(entry, change);
        }
    }
    EACH_MEMBER (cluster, section, values) {
        g_string_append_printf(out, "%s:\n", section);
        EACH_MEMBER (values, key, value) {
            yaml_append_text(g_string_append(out, "  "), key);
            g_string_append_printf(out, ": %s\n", json_string_value(value));
        }
    }
    g_string_append(out, json_object_size(nodes) > 0 ? "nodes:\n" : "");
    EACH_MEMBER (nodes, name, entry) {
        yaml_append_json(g_string_append(out, "  - "), entry);
        g_string_append_c(out, '\n');
    }
}

bool calibration_save(const Calibration *calibration, const char *scenario_path, const char *path, bool replaces_any,
                      GError **error)
{
    g_autofree char *included = name_to_include(scenario_path, path, error);
    if (!included)
        return false;
    g_autoptr(GString) body = g_string_new(NULL);
    g_autofree char *account = calibration_text(calibration);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(account), "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            yaml_append_comment(body, *line);
    yaml_append_text(g_string_append(body, "\ninclude: "), included);
    append_changes(g_string_append_c(body, '\n'), calibration->changes);
    g_autofree char *text = sealed_text("calibrate", body->str);
    /* This also refuses to replace a file that the new one would include. */
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scenario) fitted =
        scenario_parse(text, strlen(text), path, &(ScenarioOptions){ .systems = systems }, &cause);
    return fitted ? sealed_file_write((SealedFile){ path, "calibrate", replaces_any }, text, error)
                  : input_error(path, error, "nothing was written, as it would not load: %s", cause->message);
}
