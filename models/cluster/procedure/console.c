#include "models/cluster/procedure/console.h"

#include "sim/util/ids.h"

Console *console_new(Arena *arena)
{
    Console *console = arena_alloc(arena, 1, sizeof *console);
    *console = (Console){ .arena = arena,
                          .changes = arena_list(arena),
                          .changes_by_key = arena_table(arena),
                          .drained = arena_array(arena, sizeof(NodeId)) };
    return console;
}

static char *change_key(DataId data, const char *key)
{
    return g_strdup_printf("%u %s", data, key);
}

static ChangedSetting *find_change(const Console *console, DataId data, const char *key)
{
    g_autofree char *name = change_key(data, key);
    return g_hash_table_lookup(console->changes_by_key, name);
}

static const SettingValue *find_value(const Console *console, DataId data, const char *key)
{
    const ChangedSetting *change = find_change(console, data, key);
    if (change)
        return &change->now;
    const Scenario *scenario = console->cluster->scenario;
    if (data == OF_CLUSTER)
        return settings_find(scenario->cluster_settings, key);
    const SettingValue *own = settings_find(cluster_data(console->cluster, data)->spec->settings, key);
    return own ? own : settings_find(scenario->data_settings, key);
}

bool console_has_changed(const Console *console, DataId data, const char *key)
{
    return find_change(console, data, key);
}

const SettingValue *console_find(const Console *console, const char *key)
{
    return find_value(console, OF_CLUSTER, key);
}

SettingValue console_setting(const Console *console, DataId data, const SettingValue *like)
{
    const SettingValue *value = find_value(console, data, like->key);
    SettingValue unset = { .row = like->row, .key = like->key, .affix = like->affix, .is_reset = true, .words = { 0 } };
    return value ? *value : unset;
}

SettingList console_settings(const Console *console, DataId data, SettingList like)
{
    SettingValue *values = arena_alloc(console->arena, like.count, sizeof *values);
    for (size_t i = 0; i < like.count; i++)
        values[i] = console_setting(console, data, &like.items[i]);
    return (SettingList){ values, like.count };
}

static void follow_settings(Console *console, DataId data, SettingList values)
{
    for (size_t i = 0; i < values.count; i++) {
        const SettingValue *value = &values.items[i];
        ChangedSetting *change = find_change(console, data, value->key);
        if (!change) {
            change = arena_alloc(console->arena, 1, sizeof *change);
            *change = (ChangedSetting){ data, .first = console_setting(console, data, value) };
            g_ptr_array_add(console->changes, change);
            g_hash_table_insert(console->changes_by_key,
                                arena_own(console->arena, change_key(data, value->key), g_free), change);
        }
        change->now = *value;
        change->changed_ns = cluster_now(console->cluster);
    }
}

void console_follow(Console *console, const Act *act)
{
    if (act->kind == ACT_SET_CLUSTER)
        follow_settings(console, OF_CLUSTER, act->settings);
    for (uint32_t i = 0; act->targets && i < act->count; i++) {
        uint32_t target = act->targets[i];
        if (act->kind == ACT_SET_DATA || act->kind == ACT_LIFECYCLE_SET)
            follow_settings(console, target, act->settings);
        else if (act->kind == ACT_DRAIN && !ids_contain(console->drained, target))
            ids_add(console->drained, target);
        else if (act->kind == ACT_REMOVE && ids_contain(console->drained, target))
            g_array_remove_index(console->drained, ids_find(console->drained, target));
    }
}

static bool words_equal(Words a, Words b)
{
    size_t same = 0;
    while (same < MIN(a.count, b.count) && g_str_equal(a.items[same], b.items[same]))
        same++;
    return same == MAX(a.count, b.count);
}

bool console_setting_is_as_at_first(const ChangedSetting *setting)
{
    const SettingValue *first = &setting->first, *now = &setting->now;
    if (now->row->kind == SETTING_WORDS)
        return words_equal(first->words, now->words);
    if (!now->row->fallback && (first->is_reset || now->is_reset))
        return first->is_reset == now->is_reset;
    return setting_values_equal(first, now);
}

static const char *list_names(const Console *console, const Act *act, bool of_nodes)
{
    GString *text = arena_string(console->arena);
    for (uint32_t i = 0; i < act->count; i++) {
        g_string_append(text, i == 0 ? "" : i + 1 < act->count ? ", " : " and ");
        g_string_append(text, of_nodes ? cluster_node(console->cluster, act->targets[i])->name
                                       : cluster_data(console->cluster, act->targets[i])->name);
    }
    return text->str;
}

const char *console_node_names(const Console *console, const Act *act)
{
    return list_names(console, act, true);
}

const char *console_data_names(const Console *console, const Act *act)
{
    return list_names(console, act, false);
}

const char *console_join(const Console *console, Words words)
{
    return arena_own(console->arena, words_joined(words), g_free);
}

const char *console_new_label(const LabelSpec *label, uint32_t position)
{
    return label->values.count > 0 ? label->values.items[position % label->values.count] : NULL;
}
