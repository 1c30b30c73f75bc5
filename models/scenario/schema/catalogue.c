#include "models/scenario/schema/catalogue.h"

#include <string.h>

#include "sim/util/suggest.h"
#include "sim/util/texts.h"

enum { EXACT_FIT = 10000, OWN_SYSTEM = 100000 };

bool system_has_row(const System *system, const Setting *row)
{
    return (!row->profiles || (row->profiles & system->profile)) && row->since_minor <= system->since_minor;
}

bool catalogue_next_row(RowWalk *walk)
{
    for (; (walk->system = walk->systems[walk->table / 2]); walk->table++, walk->next_row = 0) {
        walk->is_data = walk->table % 2;
        const SettingTable *table = walk->is_data ? walk->system->data_settings : walk->system->cluster_settings;
        for (size_t first = 0; table; first += table->count, table = table->others) {
            while (walk->next_row < first + table->count) {
                walk->row = &table->rows[walk->next_row++ - first];
                if (system_has_row(walk->system, walk->row))
                    return true;
            }
        }
    }
    return false;
}

/* The row's key, without its prefix if `key` has none. */
static const char *pattern_for(const RowWalk *walk, const char *key)
{
    bool left_out =
        walk->is_data && g_str_has_prefix(walk->row->key, INDEX_PREFIX) && !text_starts_with(key, INDEX_PREFIX);
    return walk->row->key + (left_out ? strlen(INDEX_PREFIX) : 0);
}

/* How many of the key's letters the pattern spells out; -1 if it does not match. */
static int fit(const char *pattern, const char *key)
{
    /* Most rows differ at once, and all are in lower case. */
    if (*pattern != '*' && *pattern != g_ascii_tolower(*key))
        return -1;
    const char *star = strchr(pattern, '*');
    if (!star)
        return g_ascii_strcasecmp(pattern, key) == 0 ? EXACT_FIT : -1;
    size_t head = (size_t)(star - pattern), tail = strlen(star + 1), length = strlen(key);
    bool matches = length > head + tail && g_ascii_strncasecmp(pattern, key, head) == 0 &&
                   g_ascii_strcasecmp(star + 1, key + length - tail) == 0;
    return matches ? (int)(head + tail) : -1;
}

static SettingMatch make_match(const RowWalk *walk, const char *key, Arena *arena)
{
    SettingMatch match = { .row = walk->row, .system = walk->system, .is_data = walk->is_data, .key = walk->row->key };
    const char *pattern = pattern_for(walk, key);
    const char *star = strchr(pattern, '*');
    if (star) {
        int affix_length = (int)(strlen(key) - strlen(pattern) + 1);
        match.affix = arena_printf(arena, "%.*s", affix_length, key + (star - pattern));
        match.key = arena_printf(arena, "%.*s%s%s", (int)(star - match.key), match.key, match.affix, star + 1);
    }
    return match;
}

static RowWalk find_row(const System *const *systems, const System *own, const char *key, bool for_data)
{
    RowWalk best = { 0 };
    int best_rank = -1;
    for (RowWalk walk = { .systems = systems }; catalogue_next_row(&walk);) {
        int letters = fit(pattern_for(&walk, key), key);
        bool is_own = own && letters > 0 && g_str_equal(walk.system->name, own->name);
        int rank = (is_own ? OWN_SYSTEM : 0) + 2 * letters + (walk.is_data == for_data);
        if (letters > 0 && rank > best_rank) {
            best = walk;
            best_rank = rank;
        }
    }
    return best;
}

SettingMatch catalogue_find(const System *const *systems, const System *own, const char *key, bool for_data,
                            Arena *arena)
{
    RowWalk best = find_row(systems, own, key, for_data);
    return best.row ? make_match(&best, key, arena) : (SettingMatch){ 0 };
}

const Setting *system_modelled_setting(const System *system, const char *key, bool *is_data)
{
    RowWalk best = find_row((const System *[]){ system, NULL }, system, key, false);
    if (is_data)
        *is_data = best.is_data;
    return best.row && best.row->kind != SETTING_UNMODELLED ? best.row : NULL;
}

bool system_knows_setting(const System *system, const char *key)
{
    return find_row((const System *[]){ system, NULL }, system, key, false).row != NULL;
}

GPtrArray *system_settings(const System *system, bool of_data)
{
    GPtrArray *rows = g_ptr_array_new();
    for (RowWalk walk = { .systems = (const System *[]){ system, NULL } }; catalogue_next_row(&walk);)
        if (walk.is_data == of_data)
            g_ptr_array_add(rows, (Setting *)walk.row);
    return rows;
}

const char *const *system_names(const System *const *systems, Arena *arena)
{
    GPtrArray *names = arena_list(arena);
    for (; *systems; systems++)
        g_ptr_array_add(names, (char *)(*systems)->name);
    g_ptr_array_add(names, NULL);
    return (const char *const *)names->pdata;
}

const System *system_named(const System *const *systems, const char *name)
{
    while (!g_str_equal((*systems)->name, name))
        systems++;
    return *systems;
}

const System *system_at_version(const System *newest, const char *version)
{
    if (!g_regex_match_simple("^\\d{1,4}(\\.\\d{1,4}(\\.\\d+([-+][\\w.-]+)?)?)?\\z", version, G_REGEX_RAW, 0))
        return NULL;
    char *rest = NULL;
    if (g_ascii_strtoull(version, &rest, 10) != newest->major || newest->major == 0)
        return NULL;
    const System *system = newest;
    while (*rest && system->older && g_ascii_strtoull(rest + 1, NULL, 10) < system->since_minor)
        system = system->older;
    return system;
}

bool catalogue_has_rows_below(const System *const *systems, const char *key)
{
    for (RowWalk walk = { .systems = systems }; catalogue_next_row(&walk);)
        if (text_starts_with(walk.row->key, key) && walk.row->key[strlen(key)] == '.')
            return true;
    return false;
}

/* Fills a pattern's `*` with the part of `key` that stands in its place. */
static const char *fill_star(const char *pattern, const char *key, Arena *arena)
{
    const char *star = strchr(pattern, '*');
    if (!star)
        return pattern;
    for (const char *at = pattern; at < star && key; at++)
        if (*at == '.' && (key = strchr(key, '.')))
            key++;
    if (!key)
        return pattern;
    int length = (int)(star[1] ? strcspn(key, ".") : strlen(key));
    return arena_printf(arena, "%.*s%.*s%s", (int)(star - pattern), pattern, length, key, star + 1);
}

const char *catalogue_suggest(const System *const *systems, const System *own, const char *key, Arena *arena)
{
    const System *const own_only[] = { own, NULL };
    const System *const *const searches[] = { own_only, systems };
    Suggestion suggestion = suggestion_start(key);
    for (size_t i = 0; i < G_N_ELEMENTS(searches); i++)
        for (RowWalk walk = { .systems = searches[i] }; catalogue_next_row(&walk);)
            suggestion_offer(&suggestion, fill_star(pattern_for(&walk, key), key, arena));
    if (suggestion.best)
        return suggestion.best;

    /* People leave out a long name's start or middle, but get its end right. */
    g_autofree char *ending = g_strconcat(".", key, NULL);
    for (const char *end = ending; end && !g_str_equal(end, ".enabled"); end = strchr(end + 1, '.'))
        for (RowWalk walk = { .systems = own_only }; catalogue_next_row(&walk);)
            if (g_str_has_suffix(walk.row->key, end))
                return walk.row->key;
    return NULL;
}

const char *const catalogue_layers[SETTING_LAYERS] = { NULL, "persistent", "transient" };

int catalogue_layer(const char *key)
{
    for (int layer = 1; layer < SETTING_LAYERS; layer++)
        if (g_ascii_strcasecmp(key, catalogue_layers[layer]) == 0)
            return layer;
    return 0;
}
