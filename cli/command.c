#include "cli/command.h"

#include <string.h>

#include "cli/shipped.h"
#include "cli/terminal.h"
#include "models/systems.h"
#include "sim/util/suggest.h"

/* People try a study's flags on `run`, where the nearest flag would do something else. */
static const struct {
    const char *flag, *commands;
} study_flags[] = {
    { "vary", "sweep and tune" },
    { "least", "plan" },
    { "minimise", "tune" },
    { "minimize", "tune" },
    { "seeds", "sweep, plan, audit, tune and advise" },
    { "jobs", "sweep, plan, audit, tune and advise" },
};

static bool refuse_flag(const Command *command, const GOptionEntry *entries, char **argv, const GError *cause,
                        GError **error)
{
    for (argv++; cause->code == G_OPTION_ERROR_UNKNOWN_OPTION && *argv && strcmp(*argv, "--") != 0; argv++) {
        if (**argv != '-' || !g_str_has_suffix(cause->message, *argv))
            continue;
        /* Its value may be a password, as in --user=name:password or curl's -uname:password. */
        size_t length = strcspn(*argv, "=:@?#");
        bool has_joined_value = (*argv)[1] != '-' && (*argv)[length] && (*argv)[length] != '=';
        g_autofree char *typed = g_strndup(*argv, has_joined_value ? MIN(length, strlen("-u")) : length);
        const char *name = typed + strspn(typed, "-");
        Suggestion flag = suggestion_start(name);
        suggestion_offer(&flag, "help");
        for (const GOptionEntry *entry = entries; entry->long_name; entry++)
            suggestion_offer(&flag, entry->long_name);
        bool is_own = g_strcmp0(flag.best, name) == 0; /* but typed with one dash */
        for (size_t i = 0; !is_own && i < G_N_ELEMENTS(study_flags); i++)
            if (g_str_equal(name, study_flags[i].flag))
                return input_error(command->name, error, "no flag \"%s\"; --%s belongs to %s", typed, name,
                                   study_flags[i].commands);
        if (flag.best)
            return input_error(command->name, error, "no flag \"%s\"; did you mean \"--%s\"?", typed, flag.best);
        return input_error(command->name, error, "no flag \"%s\"; see shardsim %s --help", typed, command->name);
    }
    return input_error(command->name, error, "%s; see shardsim %s --help", cause->message, command->name);
}

static void own_values(Arena *arena, const GOptionEntry *entries)
{
    for (; entries->long_name; entries++)
        if (entries->arg != G_OPTION_ARG_NONE)
            arena_own(arena, *(void **)entries->arg_data,
                      entries->arg == G_OPTION_ARG_FILENAME ? g_free : (GDestroyNotify)g_strfreev);
}

bool command_parse_many(Call *call, const GOptionEntry *entries, GError **error)
{
    const Command *command = call->command;
    const GOptionEntry rest[] = {
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->operands, NULL, command->operand },
        { .long_name = NULL },
    };
    g_autofree char *program = g_strconcat("shardsim ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, rest, NULL);

    g_auto(GStrv) unparsed = g_strdupv(call->argv);
    g_autoptr(GError) cause = NULL;
    bool is_parsed = g_option_context_parse_strv(context, &unparsed, &cause);
    call->operands = call->operands ? call->operands : g_new0(char *, 1);
    own_values(call->arena, entries);
    own_values(call->arena, rest);
    if (!is_parsed)
        return refuse_flag(command, entries, call->argv, cause, error);
    return *call->operands || !command->operand || command->operand_optional ||
           input_error(command->name, error, "%s is missing; see %s --help", command->operand, program);
}

static bool check_example_is_copied(const char *path, GError **error)
{
    const ShippedFile *example = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : shipped_find(path);
    return !example ||
           input_error(path, error, "no such file; `shardsim examples %s` writes that example here", example->name);
}

bool command_parse(Call *call, const GOptionEntry *entries, GError **error)
{
    if (!command_parse_many(call, entries, error))
        return false;
    const Command *command = call->command;
    const char *surplus = call->operands[command->operand && *call->operands];
    if (surplus)
        return input_error(command->name, error, "\"%s\" is one argument too many; see shardsim %s --help", surplus,
                           command->name);
    return g_strcmp0(command->operand, "SCENARIO") != 0 || check_example_is_copied(*call->operands, error);
}

GArray *command_entries_with(const GOptionEntry *own, const GOptionEntry *more, guint count)
{
    GArray *entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    for (; own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    return g_array_append_vals(entries, more, count);
}

bool command_choose(const char *what, const char *typed, const char *const *choices, int *index, GError **error)
{
    Suggestion choice = suggestion_start(typed);
    for (*index = 0; choices[*index]; ++*index) {
        if (g_ascii_strcasecmp(choices[*index], typed) == 0)
            return true;
        suggestion_offer(&choice, choices[*index]);
    }
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    if (choice.best)
        g_set_error(error, INPUT_ERROR, 0, "no %s \"%s\"; did you mean \"%s\"?", what, typed, choice.best);
    else
        g_set_error(error, INPUT_ERROR, 0, "no %s \"%s\" (%ss: %s)", what, typed, what, all);
    return false;
}

bool command_load(Call *call, char **overrides, Loaded *loaded, GError **error)
{
    ScenarioOptions options = { .systems = systems, .overrides = (const char *const *)overrides };
    loaded->scenario = upstream_load(loaded->upstream, *call->operands, NULL, &options, error);
    if (!loaded->scenario)
        return false;
    arena_own(call->arena, loaded->scenario, (GDestroyNotify)scenario_free);
    loaded->expectations = expectations_new(loaded->scenario, error);
    if (!arena_own(call->arena, loaded->expectations, (GDestroyNotify)expectations_free))
        return false;
    for (size_t i = 0; i < loaded->scenario->notes.count; i++)
        terminal_print(stderr, "note: %s\n", loaded->scenario->notes.items[i]);
    return true;
}
