#include "api/call/call.h"
#include "models/systems.h"
#include "sim/util/choose.h"
#include "sim/util/each.h"

typedef struct {
    const char *heading; /* what precedes a section's title */
    const char *modelled_start;
    void (*add_modelled)(GString *text, const char *key, const char *fallback, const char *meaning);
    void (*add_unmodelled)(GString *text, const char *key);
} ListLayout;

static void add_text_row(GString *text, const char *key, const char *fallback, const char *meaning)
{
    g_string_append_printf(text, "  %s%s%s\n      %s\n", key, fallback ? " = " : "", fallback ? fallback : "", meaning);
}

static void add_text_name(GString *text, const char *key)
{
    g_string_append_printf(text, "  %s\n", key);
}

static void add_markdown_row(GString *text, const char *key, const char *fallback, const char *meaning)
{
    g_autoptr(GString) cell = g_string_new(meaning);
    g_string_replace(cell, "|", "\\|", 0);
    const char *mark = fallback ? "`" : "";
    g_string_append_printf(text, "| `%s` | %s%s%s | %s |\n", key, mark, fallback ? fallback : "", mark, cell->str);
}

static void add_markdown_name(GString *text, const char *key)
{
    g_string_append_printf(text, "- `%s`\n", key);
}

static const char *const layout_names[] = { "text", "markdown", NULL };
static const ListLayout layouts[] = {
    { "", "", add_text_row, add_text_name },
    { "### ", "| setting | default | meaning |\n|---|---|---|\n", add_markdown_row, add_markdown_name },
};

static char *describe(const System *system, const Setting *row)
{
    static const char *const reaches[] = {
        [SETTING_CLUSTER_WIDE] = "",
        [SETTING_ALSO_PER_NODE] = " A node may have its own.",
        [SETTING_ONLY_PER_NODE] = " Set on a node.",
    };
    GString *meaning = g_string_new(row->help);
    if (row->kind == SETTING_CHOICE) {
        g_autofree char *choices = g_strjoinv(", ", (char **)row->choices);
        g_string_append_printf(meaning, " One of: %s.", choices);
    }
    g_string_append_printf(meaning, "%s%s", reaches[row->reach], row->fixed ? " Cannot change during a run." : "");
    if (row->since_minor > 0)
        g_string_append_printf(meaning, " From version %u.%u.", system->major, row->since_minor);
    return g_strchug(g_string_free(meaning, FALSE));
}

typedef enum { MODELLED, ONE_VALUE, NO_EFFECT, SECTIONS } SettingGroup;

static void add_section(GString *text, const ListLayout *layout, const System *system, bool is_data,
                        SettingGroup section)
{
    static const char *const endings[SECTIONS] = { "", " that are refused at any other value",
                                                   " that are accepted but have no effect" };
    g_autoptr(GPtrArray) rows = system_settings(system, is_data);
    bool started = false, modelled = section != NO_EFFECT;
    EACH_POINTER (rows, const Setting, row) {
        if (section != (row->kind == SETTING_UNMODELLED ? NO_EFFECT : row->pinned ? ONE_VALUE : MODELLED))
            continue;
        if (!started)
            g_string_append_printf(text, "%s%s settings of %s%s\n\n%s", layout->heading, is_data ? "Data" : "Cluster",
                                   system->name, endings[section], modelled ? layout->modelled_start : "");
        started = true;
        g_autofree char *meaning = describe(system, row);
        if (modelled)
            layout->add_modelled(text, row->key, row->fallback && *row->fallback ? row->fallback : NULL, meaning);
        else
            layout->add_unmodelled(text, row->key);
    }
    if (started)
        g_string_append_c(text, '\n');
}

static bool list_settings(Call *call, GError **error)
{
    const char *layout_name = call_text(call, "format");
    int system_index = 0, layout_index = 0;
    if ((*call->operands &&
         !choose("system", *call->operands, system_names(systems, call->arena), &system_index, error)) ||
        (layout_name && !choose("format", layout_name, layout_names, &layout_index, error)))
        return false;

    const System *system = systems[system_index];
    const ListLayout *layout = &layouts[layout_index];
    GString *text = g_string_new(NULL);
    for (SettingGroup section = 0; section < SECTIONS; section++) {
        add_section(text, layout, system, false, section);
        add_section(text, layout, system, true, section);
    }
    result_set_document(call->result, g_string_free(text, FALSE));
    return true;
}

static const ShardsimOption options[] = {
    TEXT_OPTION("format", "text|markdown", "The default is text"),
    { .name = NULL },
};

const Command settings_command = {
    .about = { "settings", "[SYSTEM]", "List a system's settings, with defaults and meanings." },
    .operand_optional = true,
    .options = { options },
    .run = list_settings,
};
