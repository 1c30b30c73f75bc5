#include <stdio.h>

#include "cli/command.h"
#include "models/systems.h"
#include "sim/util/each.h"

typedef struct {
    const char *heading; /* what precedes a section's title */
    const char *modelled_start;
    void (*print_modelled)(const char *key, const char *fallback, const char *meaning);
    void (*print_unmodelled)(const char *key);
} ListLayout;

static void print_text_row(const char *key, const char *fallback, const char *meaning)
{
    printf("  %s%s%s\n      %s\n", key, fallback ? " = " : "", fallback ? fallback : "", meaning);
}

static void print_text_name(const char *key)
{
    printf("  %s\n", key);
}

static void print_markdown_row(const char *key, const char *fallback, const char *meaning)
{
    g_autoptr(GString) cell = g_string_new(meaning);
    g_string_replace(cell, "|", "\\|", 0);
    const char *mark = fallback ? "`" : "";
    printf("| `%s` | %s%s%s | %s |\n", key, mark, fallback ? fallback : "", mark, cell->str);
}

static void print_markdown_name(const char *key)
{
    printf("- `%s`\n", key);
}

static const char *const layout_names[] = { "text", "markdown", NULL };
static const ListLayout layouts[] = {
    { "", "", print_text_row, print_text_name },
    { "### ", "| setting | default | meaning |\n|---|---|---|\n", print_markdown_row, print_markdown_name },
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

static void print_section(const ListLayout *layout, const System *system, bool is_data, SettingGroup section)
{
    static const char *const endings[SECTIONS] = { "", " that are refused at any other value",
                                                   " that are accepted but have no effect" };
    g_autoptr(GPtrArray) rows = system_settings(system, is_data);
    bool started = false, modelled = section != NO_EFFECT;
    EACH_POINTER (rows, const Setting, row) {
        if (section != (row->kind == SETTING_UNMODELLED ? NO_EFFECT : row->pinned ? ONE_VALUE : MODELLED))
            continue;
        if (!started)
            printf("%s%s settings of %s%s\n\n%s", layout->heading, is_data ? "Data" : "Cluster", system->name,
                   endings[section], modelled ? layout->modelled_start : "");
        started = true;
        g_autofree char *meaning = describe(system, row);
        if (modelled)
            layout->print_modelled(row->key, row->fallback && *row->fallback ? row->fallback : NULL, meaning);
        else
            layout->print_unmodelled(row->key);
    }
    if (started)
        putchar('\n');
}

static bool list_settings(Call *call, GError **error)
{
    char *layout_name = NULL;
    const GOptionEntry entries[] = {
        { "format", 0, 0, G_OPTION_ARG_FILENAME, &layout_name, "The default is text", "text|markdown" },
        { .long_name = NULL },
    };
    int system_index = 0, layout_index = 0;
    if (!command_parse(call, entries, error) ||
        (*call->operands &&
         !command_choose("system", *call->operands, system_names(systems, call->arena), &system_index, error)) ||
        (layout_name && !command_choose("format", layout_name, layout_names, &layout_index, error)))
        return false;

    const System *system = systems[system_index];
    const ListLayout *layout = &layouts[layout_index];
    for (SettingGroup section = 0; section < SECTIONS; section++) {
        print_section(layout, system, false, section);
        print_section(layout, system, true, section);
    }
    return true;
}

const Command settings_command = {
    .name = "settings",
    .operand = "[SYSTEM]",
    .operand_optional = true,
    .summary = "List a system's settings, with defaults and meanings.",
    .run = list_settings,
};
