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
    { "vary", "sweep" },
    { "least", "plan" },
    { "seeds", "sweep and plan" },
    { "jobs", "sweep and plan" },
};

static bool refuse_flag(const Command *command, const GOptionEntry *entries, char **argv, const GError *cause,
                        GError **error)
{
    SourceLocation place = { .file = command->name };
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
                return source_location_fail(place, error, "no flag \"%s\"; --%s belongs to %s", typed, name,
                                            study_flags[i].commands);
        if (flag.best)
            return source_location_fail(place, error, "no flag \"%s\"; did you mean \"--%s\"?", typed, flag.best);
        return source_location_fail(place, error, "no flag \"%s\"; see shardsim %s --help", typed, command->name);
    }
    return source_location_fail(place, error, "%s; see shardsim %s --help", cause->message, command->name);
}

bool command_parse_many(const Command *command, const GOptionEntry *entries, char **argv, char ***all, GError **error)
{
    g_auto(GStrv) operands = NULL;
    const GOptionEntry rest[] = {
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, command->operand },
        { .long_name = NULL },
    };
    g_autofree char *program = g_strconcat("shardsim ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, rest, NULL);

    g_auto(GStrv) unparsed = g_strdupv(argv);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &unparsed, &cause))
        return refuse_flag(command, entries, argv, cause, error);
    SourceLocation place = { .file = command->name };
    if (!operands)
        return !command->operand || command->operand_optional ||
               source_location_fail(place, error, "%s is missing; see %s --help", command->operand, program);
    *all = g_steal_pointer(&operands);
    return true;
}

static bool check_example_is_copied(const char *path, GError **error)
{
    const ShippedFile *example = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : shipped_find(path);
    return !example ||
           source_location_fail((SourceLocation){ .file = path }, error,
                                "no such file; `shardsim examples %s` writes that example here", example->name);
}

bool command_parse(const Command *command, const GOptionEntry *entries, char **argv, char **operand, GError **error)
{
    g_auto(GStrv) operands = NULL;
    if (!command_parse_many(command, entries, argv, &operands, error))
        return false;
    const char *surplus = operands ? operands[command->operand ? 1 : 0] : NULL;
    if (surplus)
        return source_location_fail((SourceLocation){ .file = command->name }, error,
                                    "\"%s\" is one argument too many; see shardsim %s --help", surplus, command->name);
    if (!operands)
        return true;
    *operand = g_strdup(operands[0]);
    return g_strcmp0(command->operand, "SCENARIO") != 0 || check_example_is_copied(*operand, error);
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

bool command_load(const char *path, char **overrides, Loaded *loaded, GError **error)
{
    ScenarioOptions options = { .systems = systems, .overrides = (const char *const *)overrides };
    loaded->scenario = upstream_load(loaded->upstream, path, NULL, &options, error);
    if (!loaded->scenario)
        return false;
    loaded->expectations = expectations_new(loaded->scenario, error);
    if (!loaded->expectations)
        return false;
    for (size_t i = 0; i < loaded->scenario->notes.count; i++)
        terminal_print(stderr, "note: %s\n", loaded->scenario->notes.items[i]);
    return true;
}

void loaded_clear(Loaded *loaded)
{
    g_clear_pointer(&loaded->expectations, expectations_free);
    g_clear_pointer(&loaded->scenario, scenario_free);
    g_clear_pointer(&loaded->upstream, upstream_free);
}
