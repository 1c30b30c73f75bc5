/* A `settings` map -> lists of parsed values. */
#include <string.h>

#include "models/scenario/schema/catalogue.h"
#include "models/scenario/schema/loader.h"
#include "sim/util/units.h"

typedef enum { OF_SCENARIO, OF_NODE, OF_DATA } SettingOwner;

typedef struct {
    SettingOwner owner;
    bool is_live;
    const NodeSpec *node; /* whose settings they are, or NULL */
    GArray *values[2];    /* of SettingValue, by whether the row is a data setting */
    GHashTable *seen;     /* key -> its Tree, within one layer */
} SettingReader;

static const struct {
    Reader *read; /* NULL: the row says how */
    SettingValue unset;
} kinds[] = {
    [SETTING_BOOL] = { .read = read_flag },
    [SETTING_COUNT] = { .read = read_count, .unset.count = SETTING_UNSET },
    [SETTING_NUMBER] = { .read = read_number, .unset.number = NAN },
    [SETTING_BYTES] = { .read = read_bytes, .unset.number = NAN },
    [SETTING_RATE] = { .read = read_rate, .unset.number = NAN },
    [SETTING_TIME] = { .read = read_time, .unset.time_ns = SETTING_UNSET },
    [SETTING_CHOICE] = { .unset.count = SETTING_UNSET },
    [SETTING_TEXT] = { .read = read_text, .unset.text = NULL },
    [SETTING_WORDS] = { .read = read_words, .unset.words = { NULL, 0 } },
    [SETTING_SHARE_OR_BYTES] = { .read = read_share_or_bytes, .unset.share_or_bytes = { false, NAN } },
    [SETTING_CUSTOM] = { .unset.custom = NULL },
    [SETTING_UNMODELLED] = { .read = NULL },
};

Reader *setting_reader(SettingKind kind)
{
    return kinds[kind].read;
}

/* Java reads 2.6f and 0.5d as numbers, and Elasticsearch prints them back as they were typed. */
static const Tree *without_java_suffix(Input input)
{
    size_t length = input.tree->kind == TREE_TEXT ? strlen(input.tree->text) : 0;
    if (length == 0 || !strchr("fFdD", input.tree->text[length - 1]))
        return input.tree;
    const char *digits = arena_trimmed(input.arena, input.tree->text, length - 1);
    return units_parse_number(digits, &(double){ 0 }, NULL)
               ? tree_new(input.arena, TREE_TEXT, digits, input.tree->location)
               : input.tree;
}

static bool parse_value(Input input, const Setting *row, SettingValue *value)
{
    if (row->kind == SETTING_NUMBER)
        input.tree = without_java_suffix(input);
    input.range = (Range){ row->least, row->most, row->above_least };
    input.dialect = setting_dialect(row->key);
    if (row->kind == SETTING_CUSTOM)
        return row->parse(input.tree, input.arena, &value->custom, input.error);
    if (row->kind == SETTING_CHOICE)
        return input_choose(input, row->choices, &value->count);
    return kinds[row->kind].read(input, &value->words); /* where every member of the union starts */
}

static SettingValue fallback_value(Arena *arena, const Setting *row, SourceLocation location)
{
    SettingValue value = kinds[row->kind].unset;
    value.row = row;
    value.key = row->key;
    value.location = location;
    value.is_reset = true;
    g_autoptr(GError) error = NULL;
    Tree text = { .kind = TREE_TEXT, .text = row->fallback, .location = { .file = "a setting's default" } };
    Input input = { .tree = &text, .key = row->key, .arena = arena, .error = &error };
    if (row->fallback && !parse_value(input, row, &value))
        g_error("%s", error->message);
    return value;
}

/* An imported cluster repeats the same few keys for thousands of indices. */
static const SettingMatch *find_match(Input input, const char *key, bool for_data)
{
    Loader *loader = input.loader;
    SettingMatch *match = g_hash_table_lookup(loader->setting_matches[for_data], key);
    if (!match) {
        match = arena_alloc(loader->scratch, 1, sizeof *match);
        *match = catalogue_find(loader->systems, loader->scenario->system, key, for_data, input.arena);
        g_hash_table_insert(loader->setting_matches[for_data], arena_text(loader->scratch, key), match);
    }
    return match;
}

/* For what people paste from a cluster's files and answers, and a scenario says in another way. */
static const char *advice_on(const char *key)
{
    static const struct {
        const char *glob, *advice;
    } hints[] = {
        { "node.attr.*", "; write it under the node's `labels`" },
        { "node.roles", "; write it as the node's `roles`" },
        { "server.labels.*", "; write it under the node's `labels`" },
        { "schedulers.evict-leader-scheduler.store-id-ranges*",
          "; name the nodes in schedulers.evict-leader-scheduler.stores" },
        { "schedule.store-limit", "; give one number, or let `shardsim import` read each store's own" },
        { "defaults.*", "; leave out `defaults`, or let `shardsim import` read the whole answer" },
        { "acknowledged", "; keep only `persistent` and `transient` of the answer" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (g_pattern_match_simple(hints[i].glob, key))
            return hints[i].advice;
    return "";
}

static bool refuse_unknown(Input name, const char *key)
{
    const char *best = catalogue_suggest(name.loader->systems, name.loader->scenario->system, key, name.arena);
    if (best && !*advice_on(key))
        return input_fail(name, "unknown setting \"%s\"; did you mean \"%s\"?", key, best);
    return input_fail(name, "unknown setting \"%s\"%s", key, advice_on(key));
}

static bool check_owner(const SettingReader *reader, Input name, const SettingMatch *match)
{
    SettingReach reach = match->row->reach;
    if (reader->owner == OF_DATA && !match->is_data)
        return input_fail(name, "\"%s\" is a setting of the cluster, not of a data set", match->key);
    if (reader->owner == OF_NODE && (match->is_data || reach == SETTING_CLUSTER_WIDE))
        return input_fail(name, "\"%s\" cannot differ by node; put it in the scenario's own settings", match->key);
    if (reader->owner != OF_NODE && reach == SETTING_ONLY_PER_NODE)
        return input_fail(name, "\"%s\" is a node's own; put it in the settings of an entry of nodes", match->key);
    if (reader->is_live && match->row->fixed)
        return input_fail(name, "\"%s\" is fixed at start, and cannot change while the cluster runs", match->key);
    return true;
}

static bool all_data_gives_copies(const Scenario *scenario)
{
    for (size_t i = 0; i < scenario->data_count; i++)
        if (scenario->data[i].copies == 0)
            return false;
    for (const EventSpec *event = scenario->events; event && event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_CREATE_DATA && event->create_data.data.copies == 0)
            return false;
    return scenario->data_count > 0;
}

static bool note_unknown_label(Input input, void *target)
{
    const SettingValue *value = target;
    for (size_t i = 0; i < value->words.count; i++) {
        GHashTable *values = g_hash_table_lookup(input.loader->labels, value->words.items[i]);
        if (!values || g_hash_table_size(values) == 0)
            loader_note(input, value->key, "%s names \"%.80s\", a label that no node has: %s", value->key,
                        value->words.items[i], value->row->if_label_unknown);
    }
    return true;
}

static bool has_words(Words words, Words wanted)
{
    for (size_t i = 0; i < wanted.count; i++) {
        size_t k = 0;
        while (k < words.count && g_ascii_strcasecmp(words.items[k], wanted.items[i]) != 0)
            k++;
        if (k == words.count)
            return false;
    }
    return true;
}

/* What the node's entry says in place of this setting of its file; NULL if the setting says nothing of that kind. */
static const Words *said_by_entry(const NodeSpec *node, const char *key)
{
    static const Words nothing = { 0 };
    if (g_str_equal(key, "node.roles"))
        return &node->roles;
    /* The attributes with a dot, such as ml.machine_memory, are the system's own. */
    const char *label = strrchr(key, '.');
    if (!g_regex_match_simple("^(node\\.attr|server\\.labels)\\.[^.]+$", key, 0, 0))
        return NULL;
    for (size_t i = 0; i < node->labels.count; i++)
        if (g_str_equal(node->labels.items[i].key, label + 1))
            return &node->labels.items[i].values;
    return &nothing;
}

static bool read_unmodelled(const SettingReader *reader, Input name, Input input, const char *key)
{
    const Words *said = reader->node ? said_by_entry(reader->node, key) : NULL;
    Words words = { 0 };
    if (!said)
        loader_note(name, key, "%s is not modelled, and has no effect%s", key, advice_on(key));
    return !said || (read_words(input, &words) &&
                     ((has_words(*said, words) && has_words(words, *said)) ||
                      input_fail(name, "\"%s\" disagrees with the node's entry%s", key, advice_on(key))));
}

static bool check_pinned(Input input, const Setting *row)
{
    if (input.tree->kind == TREE_NULL || (input.tree->kind == TREE_TEXT && !*input.tree->text))
        return true;
    Input quiet = input;
    quiet.error = NULL;
    SettingValue given = kinds[row->kind].unset, usual = fallback_value(input.arena, row, input.tree->location);
    if (parse_value(quiet, row, &given) && (row->choices || row->parse || setting_values_equal(&given, &usual)))
        return true;
    if (input.tree->kind != TREE_TEXT)
        return input_fail(input, "this value would change the result, and is not modelled. %s", row->help);
    return input_fail(input, "%.80s would change the result, and only %s is modelled. %s", input.tree->text,
                      row->fallback, row->help);
}

static bool read_setting(SettingReader *reader, Input name, Input input, const SettingMatch *match)
{
    const Tree *first = g_hash_table_lookup(reader->seen, match->key);
    if (first)
        return input_fail(name, "duplicate setting \"%s\"; the first is on line %d", match->key, first->location.line);
    g_hash_table_insert(reader->seen, (char *)match->key, (Tree *)name.tree);

    const System *own = input.loader->scenario->system;
    if (!g_str_equal(match->system->name, own->name)) {
        loader_note(name, match->key, "%s is a setting of %s, and has no effect on %s", match->key, match->system->name,
                    own->name);
        return true;
    }
    if (!system_has_row(own, match->row)) {
        loader_note(name, match->key, "%s came with version %u.%u, and has no effect on %s", match->key, own->major,
                    match->row->since_minor, input.loader->scenario->version);
        return true;
    }
    input.key = match->key;
    if (match->row->kind == SETTING_UNMODELLED)
        return read_unmodelled(reader, name, input, match->key);
    if (match->row->pinned)
        return check_pinned(input, match->row);
    if (!check_owner(reader, name, match))
        return false;
    if (reader->owner == OF_SCENARIO && !reader->is_live && g_str_equal(match->key, "index.number_of_replicas") &&
        all_data_gives_copies(input.loader->scenario))
        loader_note(name, match->key, "%s has no effect: every data set gives its own `copies`", match->key);

    if (input.tree->kind == TREE_MAP && match->row->simplify)
        input.tree = input.tree->count > 0 ? match->row->simplify(input.tree)
                                           : tree_new(input.arena, TREE_NULL, NULL, input.tree->location);
    if (input.tree->kind == TREE_MAP && *advice_on(match->key))
        return input_fail(input, "expected one value, but found a map%s", advice_on(match->key));
    SettingValue value = { .row = match->row, .location = input.tree->location };
    if (input.tree->kind == TREE_NULL)
        value = fallback_value(input.arena, match->row, input.tree->location);
    else if (!parse_value(input, match->row, &value))
        return false;
    value.key = match->key;
    value.affix = match->affix;
    if (match->row->if_label_unknown) {
        SettingValue *kept = arena_alloc(input.arena, 1, sizeof *kept);
        *kept = value;
        loader_check_later(input, note_unknown_label, kept);
    }
    g_array_append_val(reader->values[match->is_data], value);
    return true;
}

/* Whether a map under this key is its value, and not more settings. */
static bool takes_map(Input input, const SettingMatch *match)
{
    return match->row && !match->affix && !catalogue_has_rows_below(input.loader->systems, match->key);
}

static bool check_totals(Input name)
{
    GHashTable *const *matches = name.loader->setting_matches;
    if (g_hash_table_size(matches[0]) + g_hash_table_size(matches[1]) > SCENARIO_MAX_SETTING_NAMES)
        return input_fail(name, "past the limit of %d different names of settings", SCENARIO_MAX_SETTING_NAMES);
    return budget_check(name);
}

static bool read_map(SettingReader *reader, Input map, const char *prefix);

static bool read_pair(SettingReader *reader, Input map, size_t index, const char *prefix)
{
    Input name = input_key(map, index), value = input_item(map, index);
    name.key = NULL;
    g_autofree char *key = g_strconcat(prefix, *prefix ? "." : "", name.tree->text, NULL);
    if (strlen(key) > SCENARIO_MAX_NAME_BYTES)
        return input_fail(name, "a name is longer than the limit of %d bytes", SCENARIO_MAX_NAME_BYTES);
    const SettingMatch *match = find_match(map, key, reader->owner == OF_DATA);
    if (!check_totals(name))
        return false;
    if (value.tree->kind == TREE_MAP && !takes_map(map, match))
        return read_map(reader, value, key);
    return match->row ? read_setting(reader, name, value, match) : refuse_unknown(name, key);
}

static bool read_map(SettingReader *reader, Input map, const char *prefix)
{
    if (!input_is_map(map))
        return false;
    for (size_t i = 0; i < map.tree->count; i++)
        if (!read_pair(reader, map, i, prefix))
            return false;
    return true;
}

static bool read_layers(SettingReader *reader, Input map)
{
    if (!input_is_map(map))
        return false;
    for (int layer = 0; layer < SETTING_LAYERS; layer++) {
        g_hash_table_remove_all(reader->seen);
        for (size_t i = 0; i < map.tree->count; i++)
            if (catalogue_layer(map.tree->keys[i]->text) == layer &&
                !(layer ? read_map(reader, input_item(map, i), "") : read_pair(reader, map, i, "")))
                return false;
    }
    return true;
}

static void add_fallbacks(Input input, const SettingTable *table, GArray *values)
{
    const Scenario *scenario = input.loader->scenario;
    for (size_t i = 0; table && i < table->count; i++) {
        const Setting *row = &table->rows[i];
        if (row->kind != SETTING_UNMODELLED && !strchr(row->key, '*') && system_has_row(scenario->system, row)) {
            SettingValue value =
                fallback_value(input.arena, row, (SourceLocation){ .file = scenario->tree->location.file });
            g_array_append_val(values, value);
        }
    }
}

static SettingList keep_list(Arena *arena, const GArray *values)
{
    return (SettingList){ arena_copy(arena, values->data, values->len, sizeof(SettingValue)), values->len };
}

static bool read_settings(Input input, SettingOwner owner, bool is_live, SettingList *cluster, SettingList *data)
{
    g_autoptr(GArray) cluster_values = g_array_new(FALSE, FALSE, sizeof(SettingValue));
    g_autoptr(GArray) data_values = g_array_new(FALSE, FALSE, sizeof(SettingValue));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    if (owner == OF_SCENARIO && !is_live) {
        const System *system = input.loader->scenario->system;
        add_fallbacks(input, system->cluster_settings, cluster_values);
        add_fallbacks(input, system->data_settings, data_values);
    }
    const NodeSpec *node =
        owner == OF_NODE && !is_live ? (NodeSpec *)((char *)cluster - offsetof(NodeSpec, settings)) : NULL;
    SettingReader reader = { owner, is_live, node, { cluster_values, data_values }, seen };
    if (input.tree && !read_layers(&reader, input))
        return false;
    if (cluster)
        *cluster = keep_list(input.arena, cluster_values);
    if (data)
        *data = keep_list(input.arena, data_values);
    return true;
}

bool read_scenario_settings(Input input, void *target)
{
    Scenario *scenario = target;
    return read_settings(input, OF_SCENARIO, false, &scenario->cluster_settings, &scenario->data_settings);
}

bool read_node_settings(Input input, void *target)
{
    return read_settings(input, OF_NODE, false, target, NULL);
}

bool read_data_settings(Input input, void *target)
{
    return read_settings(input, OF_DATA, false, NULL, target);
}

bool read_live_data_settings(Input input, void *target)
{
    return read_settings(input, OF_DATA, true, NULL, target);
}

bool read_live_settings(Input input, void *target)
{
    EventSpec *event = target;
    event->set.on_nodes =
        event->nodes.names.count + event->nodes.labels.count > 0 || node_choice_is_random(&event->nodes);
    if (event->set.on_nodes && event->data.count > 0)
        return input_fail(input, "these are for either `nodes` or `data`; make two events");
    if (event->set.on_nodes)
        return read_settings(input, OF_NODE, true, &event->set.node, NULL);
    return read_settings(input, event->data.count ? OF_DATA : OF_SCENARIO, true, &event->set.cluster, &event->set.data);
}
