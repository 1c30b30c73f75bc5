/* An imported cluster -> a scenario. */
#include "models/import/imported_cluster.h"
#include "models/import/setting_fate.h"
#include "models/import/shard_text.h"
#include "models/import/yaml_text.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

typedef struct {
    ImportedCluster *imported;
    const System *system;
    GString *out;
    bool writes_tables;
} Writer;

static void write_settings(Writer *writer, json_t *settings, SettingHolder holder)
{
    const char *indent = holder == HELD_BY_CLUSTER ? "" : "    ";
    g_autoptr(GString) taken = g_string_new(NULL);
    EACH_MEMBER (settings, key, value) {
        g_autofree char *line = setting_line(key, value);
        SettingFate fate = setting_fate(writer->imported, holder, key, value);
        if (fate == FATE_TAKEN) {
            g_string_append_printf(taken, "%s  %s\n", indent, line);
            continue;
        }
        if (fate == FATE_REFUSED && !json_object_get(writer->imported->unmodelled, key))
            imported_note(writer->imported, "left out %s: the model does not take that value", line);
        /* Any part of a setting that we do not know may be a name. */
        if (!writer->imported->anonymise)
            g_string_append_printf(writer->out, "%s# %s: %s\n", indent,
                                   fate == FATE_REFUSED ? "value not taken" : "not modelled", line);
    }
    if (taken->len > 0)
        g_string_append_printf(writer->out, "%ssettings:\n%s", indent, taken->str);
}

static void write_name(GString *out, const char *name, const char *remark)
{
    yaml_append_text(g_string_append(out, "  - name: "), name);
    if (remark)
        yaml_append_comment(g_string_append(out, "  "), remark);
    else
        g_string_append_c(out, '\n');
}

static void write_unless_empty(GString *out, const char *key, const json_t *value)
{
    if (json_object_size(value) + json_array_size(value) == 0)
        return;
    g_string_append_printf(out, "    %s: ", key);
    yaml_append_json(out, value);
    g_string_append_c(out, '\n');
}

/* People correct the disks, so a round size gets its unit. */
static json_t *disk_size(double bytes)
{
    bytes = round(bytes);
    return bytes > 0 && fmod(bytes, GIB) == 0 ? json_sprintf("%.0fgb", bytes / GIB) : json_real(bytes);
}

static void write_node(Writer *writer, const ImportedNode *node)
{
    write_name(writer->out, node->name, node->remark);
    if (node->store_id > 0)
        g_string_append_printf(writer->out, "    store_id: %" G_GUINT64_FORMAT "\n", node->store_id);
    write_unless_empty(writer->out, "roles", node->roles);
    if (node->memory_bytes >= 1) {
        g_autoptr(json_t) memory = disk_size(node->memory_bytes);
        yaml_append_json(g_string_append(writer->out, "    memory: "), memory);
        g_string_append_c(writer->out, '\n');
    }
    write_unless_empty(writer->out, "labels", node->labels);
    g_autoptr(json_t) disk = json_object();
    if (node->capacity_bytes > 0)
        json_object_set_new(disk, "capacity", disk_size(node->capacity_bytes));
    if (node->used_bytes > 0)
        json_object_set_new(disk, "used", disk_size(node->used_bytes));
    if (node->read_bytes_s > 0)
        json_object_set_new(disk, "read", json_string(yaml_rate(node->read_bytes_s).text));
    if (node->write_bytes_s > 0)
        json_object_set_new(disk, "write", json_string(yaml_rate(node->write_bytes_s).text));
    write_unless_empty(writer->out, "disk", disk);
    if (node->nic_bytes_s > 0)
        g_string_append_printf(writer->out, "    nic: %s\n", yaml_rate(node->nic_bytes_s).text);
    write_settings(writer, node->settings, HELD_BY_NODE);
}

static bool all_equal(const GArray *numbers)
{
    for (unsigned i = 1; i < numbers->len; i++)
        if (g_array_index(numbers, double, i) != g_array_index(numbers, double, 0))
            return false;
    return true;
}

/* Each is written once, under an anchor, so that one edit changes all who have it. */
static void write_policies(GString *out, json_t *policies)
{
    g_string_append(out, json_object_size(policies) > 0 ? "x-policies:\n" : "");
    EACH_MEMBER (policies, name, policy) {
        g_string_append_printf(out, "  - &%s\n", name);
        EACH_MEMBER (policy, key, value) {
            g_string_append_printf(out, "    %s:", key);
            if (json_object_size(value) + json_array_size(value) == 0)
                yaml_append_json(g_string_append_c(out, ' '), value);
            EACH_MEMBER (value, phase_name, phase) {
                yaml_append_text(g_string_append(out, "\n      "), phase_name);
                yaml_append_json(g_string_append(out, ": "), phase);
            }
            EACH_ELEMENT (value, state)
                yaml_append_json(g_string_append(out, "\n      - "), state);
            g_string_append_c(out, '\n');
        }
    }
}

static void write_lifecycle(GString *out, const ImportedData *data)
{
    write_unless_empty(out, "lifecycle", data->lifecycle);
    if (data->policy)
        g_string_append_printf(g_string_truncate(out, out->len - strlen("}\n")), ", policy: *%s}\n", data->policy);
}

static void write_data(Writer *writer, const ImportedData *data)
{
    GString *out = writer->out;
    write_name(out, data->name, data->remark);
    g_string_append_printf(out, "    shards: %u\n", data->sizes_bytes->len);
    if (!data->rules_give_copies)
        g_string_append_printf(out, "    copies: %u\n", data->copies - data->search_copies);
    bool is_placed = data->placement->len > 0, has_one_size = !is_placed && all_equal(data->sizes_bytes);
    if (!data->is_stream && (!is_placed || !writer->writes_tables))
        shard_text_append_numbers(out, "shard_size", data->sizes_bytes, has_one_size ? 1 : data->sizes_bytes->len,
                                  true);
    shard_text_append_numbers(out, "compression", data->compression, data->compression->len, false);
    if (!writer->writes_tables)
        shard_text_append_ids(out, data);
    write_unless_empty(out, "workload", data->workload);
    write_lifecycle(out, data);
    write_settings(writer, data->settings, HELD_BY_DATA);
    if (is_placed && writer->writes_tables)
        shard_text_append_table(out, data);
    else if (is_placed)
        shard_text_append_placement(out, writer->imported, data);
}

static void write_data_sets(Writer *writer, size_t most_bytes)
{
    const GPtrArray *sets = writer->imported->data;
    for (unsigned i = 0; i < sets->len && writer->out->len <= most_bytes; i++) {
        g_string_append(writer->out, i ? "" : "data:\n");
        write_data(writer, sets->pdata[i]);
    }
}

/* At most: each value but the first follows a bracket, a comma or a colon, or starts a line. */
static size_t count_values(const GString *text)
{
    size_t count = 1;
    for (const char *at = text->str; (at = strpbrk(at, "[{,:\n")); at++)
        count += at[0] != ',' || at[1] != '\n';
    return count;
}

/* Lists are easier to read than tables. False, with nothing written, if they would be too large. */
static bool write_as_lists(Writer *writer, const GString *events)
{
    GString *out = writer->out;
    PlacedCounts placed = imported_count_placed(writer->imported);
    if (2 * placed.shards + placed.copies > TREE_MAX_VALUES)
        return false;
    size_t length = out->len;
    int notes = (int)writer->imported->notes->len;
    write_data_sets(writer, TREE_MAX_BYTES);
    if (out->len + events->len <= TREE_MAX_BYTES && count_values(out) + count_values(events) <= TREE_MAX_VALUES)
        return true;
    g_string_truncate(out, length);
    g_ptr_array_set_size(writer->imported->notes, notes);
    return false;
}

static void describe(ImportedCluster *imported)
{
    size_t shards = 0, copies = 0;
    unsigned sets = 0;
    bool has_load = false;
    EACH_POINTER (imported->data, const ImportedData, data) {
        has_load |= json_object_size(data->workload) > 0;
        if (data->is_stream)
            continue;
        sets++;
        shards += data->sizes_bytes->len;
        copies += (size_t)data->sizes_bytes->len * data->copies;
        for (unsigned k = 0; data->rules_give_copies && k < data->placement->len; k++)
            copies -= g_array_index(data->placement, int, k) == IMPORTED_NO_NODE;
    }
    g_ptr_array_insert(imported->facts, 0,
                       arena_printf(imported->arena, "nodes: %u, data sets: %u, shards: %zu, copies: %zu",
                                    imported->nodes->len, sets, shards, copies));
    if (imported->anonymise)
        imported_fact(imported, "names and addresses are replaced, and settings that are not modelled are left out");
    bool has_speeds = false;
    EACH_POINTER (imported->nodes, const ImportedNode, node)
        has_speeds |= node->read_bytes_s + node->write_bytes_s + node->nic_bytes_s > 0;
    const char *exception = has_speeds ? "but for the fitted speeds, " : "";
    imported_assume(imported, "%severy disk reads and writes 500mb/s (disk.read, disk.write)", exception);
    imported_assume(imported, "%severy node has a 10gbit/s link (nic), and no uplink is shared (network)", exception);
    if (!has_load)
        imported_assume(imported, "no reads, writes or growth (workload)");
}

static void write_remarks(GString *out, const char *title, const GPtrArray *remarks)
{
    g_string_append_printf(out, "#\n# %s:\n", title);
    EACH_POINTER (remarks, const char, remark) {
        g_autofree char *item = g_strconcat("- ", remark, NULL);
        yaml_append_comment(out, item);
    }
}

static void write_scenario(ImportedCluster *imported, const System *const *systems, GString *out)
{
    Writer writer = { imported, system_named(systems, imported->system), out, false };
    g_string_append_printf(out, "\nsystem: %s\n", writer.system->name);
    if (imported->version)
        g_string_append_printf(out, "version: \"%s\"\n", imported->version);
    if (imported->start_date)
        g_string_append_printf(out, "start_date: %s\n", imported->start_date);
    write_settings(&writer, imported->settings, HELD_BY_CLUSTER);
    write_policies(out, imported->policies);
    g_string_append(out, "nodes:\n");
    EACH_POINTER (imported->nodes, ImportedNode, node)
        write_node(&writer, node);
    g_autoptr(GString) events = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(imported->events); i++) {
        yaml_append_json(g_string_append(events, i ? "  - " : "# Add your own events to this list.\nevents:\n  - "),
                         json_array_get(imported->events, i));
        g_string_append_c(events, '\n');
    }
    if (!write_as_lists(&writer, events)) {
        writer.writes_tables = true;
        shard_text_append_nodes(out, imported);
        write_data_sets(&writer, TREE_MAX_FILE_BYTES); /* past which the loader refuses the text unread */
    }
    /* Last, so that the user's own events can be appended to the list. */
    g_string_append(out, events->str);
}

char *imported_to_yaml(ImportedCluster *imported, const System *const *systems)
{
    GString *out = g_string_new(NULL);
    describe(imported);
    write_remarks(out, "Found", imported->facts);
    write_remarks(out, "Assumed", imported->assumptions);
    write_scenario(imported, systems, out);
    return g_string_free(out, FALSE);
}

char *imported_to_bare_yaml(ImportedCluster *imported, const System *const *systems)
{
    GString *out = g_string_new(NULL);
    int notes = (int)imported->notes->len;
    write_scenario(imported, systems, out);
    g_ptr_array_set_size(imported->notes, notes);
    return g_string_free(out, FALSE);
}
