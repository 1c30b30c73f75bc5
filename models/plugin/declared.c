#include "models/plugin/declared.h"

#include <math.h>
#include <string.h>

#include "models/scenario/schema/input.h"

enum { MOST_ROWS = 64, MOST_NAME_BYTES = 64 };

G_STATIC_ASSERT((int)SHARDSIM_NUMBER == OWN_NUMBER && (int)SHARDSIM_COUNT == OWN_COUNT &&
                (int)SHARDSIM_BYTES == OWN_BYTES && (int)SHARDSIM_SECONDS == OWN_SECONDS &&
                (int)SHARDSIM_RATE == OWN_RATE && (int)SHARDSIM_SHARE == OWN_SHARE && (int)SHARDSIM_FLAG == OWN_FLAG &&
                (int)SHARDSIM_TEXT == OWN_TEXT);

/* `plugin` may be NULL. */
#define EACH_PARAMETER(plugin, row)                                                                                    \
    for (const ShardsimParameter *(row) = (plugin) ? (plugin)->calls.parameters : NULL; (row) && (row)->name; (row)++)

static bool read_share(Input input, double *share)
{
    g_autoptr(GError) cause = NULL;
    if (!units_parse_share(input.tree->text, share, &cause))
        return input_fail(input, "%s", cause->message);
    double least = fmax(input.range.least, 0), most = input.range.most != 0 ? input.range.most : 1;
    return (*share >= least && *share <= most) ||
           input_fail(input, "%.80s is not a share from %s to %s", input.tree->text, units_percent(least).text,
                      units_percent(most).text);
}

static bool read_value(Input input, OwnValue *value)
{
    int count = 0;
    bool flag = false, is_read = true;
    SimTime time_ns = 0;
    value->text = input.tree->text;
    switch (value->unit) {
    case OWN_NUMBER:
        return read_number(input, &value->number);
    case OWN_BYTES:
        return read_bytes(input, &value->number);
    case OWN_RATE:
        return read_rate(input, &value->number);
    case OWN_SHARE:
        return read_share(input, &value->number);
    case OWN_COUNT:
        is_read = read_count(input, &count);
        value->number = count;
        break;
    case OWN_SECONDS:
        is_read = read_time(input, &time_ns);
        value->number = sim_seconds(time_ns);
        break;
    case OWN_FLAG:
        is_read = read_flag(input, &flag);
        value->number = flag;
        break;
    case OWN_TEXT:
        break;
    }
    return is_read;
}

static bool read_parameter(const ShardsimParameter *row, const Tree *tree, Arena *arena, OwnValue *value,
                           GError **error)
{
    bool is_free = row->unit == SHARDSIM_NUMBER && row->least == 0 && row->most == 0;
    Input input = { .tree = tree,
                    .key = row->name,
                    .range = { .least = is_free ? -INPUT_LARGEST : row->least, .most = row->most },
                    .arena = arena,
                    .error = error };
    return read_value(input, value);
}

static const char *row_fault(const GArray *earlier, const char *name, uint32_t unit, uint32_t last_unit)
{
    if (earlier->len == MOST_ROWS)
        return "there are more than 64; end the list with a row whose name is NULL";
    if (!g_ascii_islower(*name) || name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_")] || strlen(name) > MOST_NAME_BYTES)
        return "a name is up to 64 of a-z, 0-9 and _, and starts with a letter";
    for (guint i = 0; i < earlier->len; i++)
        if (g_str_equal(g_array_index(earlier, OwnValue, i).name, name))
            return "it is declared twice";
    return unit > last_unit ? "it cannot have that unit" : NULL;
}

/* The new row is null. NULL on an error. */
static OwnValue *add_row(const Plugin *plugin, GArray *list, bool is_figure, const char *name, uint32_t unit,
                         GError **error)
{
    const char *fault = row_fault(list, name, unit, is_figure ? SHARDSIM_SHARE : SHARDSIM_TEXT);
    if (fault) {
        g_autofree char *shown = g_utf8_make_valid(name, (gssize)strnlen(name, MOST_NAME_BYTES));
        source_location_fail((SourceLocation){ .file = plugin->path }, error, "plug-in \"%s\", %s \"%s\": %s",
                             plugin->calls.name, is_figure ? "figure" : "parameter", shown, fault);
        return NULL;
    }
    g_array_append_vals(list, &(OwnValue){ name, (OwnUnit)unit, NAN, NULL }, 1);
    return &g_array_index(list, OwnValue, list->len - 1);
}

static bool resolve_parameters(const Plugin *plugin, Scenario *scenario, GArray *list, GError **error)
{
    Arena *arena = scenario->arena;
    const Tree *given = tree_get(scenario->tree, PARAMETERS_KEY);
    SourceLocation place = { .file = arena_printf(arena, "%s: a default of plug-in \"%s\"", plugin->path,
                                                  plugin->calls.name) };
    Tree *all = tree_new(arena, TREE_MAP, NULL, place);
    EACH_PARAMETER(plugin, row)
    {
        OwnValue *value = add_row(plugin, list, false, row->name, row->unit, error);
        if (!value)
            return false;
        if (!row->fallback || !g_utf8_validate(row->fallback, -1, NULL))
            return source_location_fail(place, error, "%s needs one, as text in UTF-8", row->name);
        const Tree *fallback = tree_new(arena, TREE_TEXT, arena_text(arena, row->fallback), place);
        const Tree *chosen = given && tree_get(given, row->name) ? tree_get(given, row->name) : fallback;
        if (!read_parameter(row, fallback, arena, value, error) || !read_parameter(row, chosen, arena, value, error))
            return false;
        all = tree_with_key(arena, all, row->name, (Tree *)chosen);
    }
    if (!declared_check_known(&plugin, 1, given, error))
        return false;
    if (all->count > 0)
        scenario->tree = tree_with_key(arena, scenario->tree, PARAMETERS_KEY, all);
    return true;
}

bool declared_resolve(const Plugin *plugin, Scenario *scenario, const GArray **parameters, const GArray **figures,
                      GError **error)
{
    GArray *values = arena_array(scenario->arena, sizeof(OwnValue));
    GArray *nulls = arena_array(scenario->arena, sizeof(OwnValue));
    *parameters = values;
    *figures = nulls;
    for (const ShardsimFigure *row = plugin->calls.figures; row && row->name; row++)
        if (!add_row(plugin, nulls, true, row->name, row->unit, error))
            return false;
    return resolve_parameters(plugin, scenario, values, error);
}

static bool declares(const Plugin *plugin, const char *name)
{
    EACH_PARAMETER(plugin, row)
    if (g_ascii_strcasecmp(row->name, name) == 0)
        return true;
    return false;
}

bool declared_check_known(const Plugin *const *plugins, size_t count, const Tree *given, GError **error)
{
    for (size_t i = 0; given && i < given->count; i++) {
        const char *name = given->keys[i]->text;
        Input input = { .tree = given->keys[i], .key = PARAMETERS_KEY, .error = error };
        if (count == 0)
            return input_fail(
                input, "the system's own policy has no parameter \"%.255s\"; name the plug-in with --policy", name);
        size_t at = 0;
        while (at < count && !declares(plugins[at], name))
            at++;
        if (at < count)
            continue;
        g_autoptr(GPtrArray) known = g_ptr_array_new();
        for (at = 0; at < count; at++)
            EACH_PARAMETER(plugins[at], row)
        g_ptr_array_add(known, (char *)row->name);
        return input_fail_unknown(input, "parameter", name, known);
    }
    return true;
}

void declared_drop_unknown(const Plugin *plugin, Scenario *scenario)
{
    const Tree *given = scenario->parameters;
    if (!given)
        return;
    for (size_t i = given->count; i-- > 0;)
        if (!declares(plugin, given->keys[i]->text))
            given = tree_with_item(scenario->arena, given, i, NULL);
    scenario->tree =
        tree_with_key(scenario->arena, scenario->tree, PARAMETERS_KEY, given->count ? (Tree *)given : NULL);
}
