#include "models/scenario/settings.h"

#include <string.h>

#include "sim/util/texts.h"

static const size_t field_sizes[] = {
    [SETTING_BOOL] = sizeof(bool),           [SETTING_COUNT] = sizeof(int),
    [SETTING_NUMBER] = sizeof(double),       [SETTING_BYTES] = sizeof(double),
    [SETTING_RATE] = sizeof(double),         [SETTING_TIME] = sizeof(SimTime),
    [SETTING_CHOICE] = sizeof(int),          [SETTING_TEXT] = sizeof(const char *),
    [SETTING_WORDS] = sizeof(Words),         [SETTING_SHARE_OR_BYTES] = sizeof(ShareOrBytes),
    [SETTING_CUSTOM] = sizeof(const void *), [SETTING_UNMODELLED] = 0,
};

static bool has_family(const Setting *row)
{
    return row->kind != SETTING_UNMODELLED && strchr(row->key, '*');
}

static void apply_to_family(const SettingValue *value, SettingFamily *family)
{
    size_t index = 0;
    while (index < family->count && !g_str_equal(family->items[index]->key, value->key))
        index++;
    bool removes = value->is_reset || (value->row->kind == SETTING_WORDS && value->words.count == 0);
    if (!removes) {
        if (index == family->count)
            family->items = g_renew(const SettingValue *, family->items, ++family->count);
        family->items[index] = value;
    } else if (index < family->count) {
        family->count--;
        memmove(family->items + index, family->items + index + 1, (family->count - index) * sizeof *family->items);
    }
}

void settings_apply(SettingList values, void *target)
{
    for (size_t i = 0; i < values.count; i++) {
        const SettingValue *value = &values.items[i];
        void *field = (char *)target + value->row->offset;
        if (has_family(value->row))
            apply_to_family(value, field);
        else /* every member of the union starts where the widest does */
            memcpy(field, &value->words, field_sizes[value->row->kind]);
    }
}

void settings_apply_plain(SettingList values, void *target)
{
    for (size_t i = 0; i < values.count; i++)
        if (!has_family(values.items[i].row))
            settings_apply((SettingList){ &values.items[i], 1 }, target);
}

void settings_clear(SettingTable table, void *target)
{
    for (size_t i = 0; i < table.count; i++) {
        if (has_family(&table.rows[i])) {
            SettingFamily *family = (SettingFamily *)((char *)target + table.rows[i].offset);
            g_free(family->items);
            *family = (SettingFamily){ 0 };
        }
    }
}

bool setting_values_equal(const SettingValue *a, const SettingValue *b)
{
    if (b->row->kind == SETTING_TEXT)
        return g_ascii_strcasecmp(a->text, b->text) == 0;
    return memcmp(&a->words, &b->words, field_sizes[b->row->kind]) == 0;
}

char *words_joined(Words words)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < words.count; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "," : "", words.items[i]);
    return g_string_free(text, FALSE);
}

char *setting_plain_text(const SettingValue *value)
{
    switch (value->row->kind) {
    case SETTING_BOOL:
        return g_strdup(value->flag ? "true" : "false");
    case SETTING_COUNT:
        return g_strdup_printf("%d", value->count);
    case SETTING_NUMBER:
        return g_strdup(units_number("%.15g", value->number).text);
    case SETTING_CHOICE:
        return g_strdup(value->row->choices[value->count]);
    case SETTING_TEXT:
        return g_strdup(value->text ? value->text : "");
    default:
        g_assert(value->row->kind == SETTING_WORDS);
        return words_joined(value->words);
    }
}

const SettingValue *settings_find(SettingList values, const char *key)
{
    for (size_t i = values.count; i > 0; i--)
        if (g_str_equal(values.items[i - 1].key, key))
            return &values.items[i - 1];
    return NULL;
}

SettingList settings_joined(Arena *arena, SettingList first, SettingList second)
{
    SettingValue *items = arena_alloc(arena, first.count + second.count, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < first.count; i++)
        if (!settings_find(second, first.items[i].key))
            items[count++] = first.items[i];
    for (size_t i = 0; i < second.count; i++)
        items[count++] = second.items[i];
    return (SettingList){ items, count };
}

bool setting_is_of_model(const char *name)
{
    return text_starts_with(name, "model.");
}

UnitsDialect setting_dialect(const char *name)
{
    return setting_is_of_model(name) ? UNITS_PLAIN : UNITS_OF_SETTING;
}
