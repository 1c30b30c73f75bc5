#include "cli/flags.h"

#include <string.h>

#include "sim/util/source_location.h"

/* Where GLib puts what was typed for one option. */
typedef struct {
    gboolean is_on;
    char **values;
} Typed;

static bool refuse_flag(ShardsimRequest *request, char **argv, const GError *cause, GError **error)
{
    for (argv++; cause->code == G_OPTION_ERROR_UNKNOWN_OPTION && *argv && strcmp(*argv, "--") != 0; argv++) {
        if (**argv != '-' || !g_str_has_suffix(cause->message, *argv))
            continue;
        /* Its value may be a password, as in --user=name:password or curl's -uname:password. */
        size_t length = strcspn(*argv, "=:@?#");
        bool has_joined_value = (*argv)[1] != '-' && (*argv)[length] && (*argv)[length] != '=';
        g_autofree char *typed = g_strndup(*argv, has_joined_value ? MIN(length, strlen("-u")) : length);
        /* No option's name has dashes in front, so the library says which one may be meant. */
        ShardsimError *refusal = NULL;
        shardsim_request_add_option(request, typed, NULL, &refusal);
        g_set_error_literal(error, INPUT_ERROR, 0, shardsim_error_message(refusal));
        shardsim_error_free(refusal);
        return false;
    }
    const char *name = shardsim_request_command(request)->name;
    return input_error(name, error, "%s; see shardsim %s --help", cause->message, name);
}

/* A file name's bytes are passed on as typed, whatever the locale. */
static GOptionEntry entry_of(const ShardsimOption *option, Typed *typed)
{
    bool is_switch = option->kind == SHARDSIM_OPTION_SWITCH;
    return (GOptionEntry){ option->name,
                           option->letter,
                           option->help ? G_OPTION_FLAG_NONE : G_OPTION_FLAG_HIDDEN,
                           is_switch ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
                           is_switch ? (void *)&typed->is_on : (void *)&typed->values,
                           option->help,
                           option->value_name };
}

bool flags_parse(ShardsimRequest *request, char **argv, GError **error)
{
    const ShardsimCommand *command = shardsim_request_command(request);
    size_t count = 0;
    while (shardsim_option_at(command, count))
        count++;
    g_autofree Typed *typed = g_new0(Typed, count + 1);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, count + 2);
    for (size_t i = 0; i < count; i++)
        entries[i] = entry_of(shardsim_option_at(command, i), &typed[i]);
    g_auto(GStrv) operands = NULL;
    entries[count] =
        (GOptionEntry){ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, command->operand };

    g_autofree char *program = g_strconcat("shardsim ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) unparsed = g_strdupv(argv);
    g_autoptr(GError) cause = NULL;
    bool is_parsed = g_option_context_parse_strv(context, &unparsed, &cause);

    for (size_t i = 0; i < count; i++) {
        if (typed[i].is_on)
            shardsim_request_add_option(request, entries[i].long_name, NULL, NULL);
        for (char **value = typed[i].values; value && *value; value++)
            shardsim_request_add_option(request, entries[i].long_name, *value, NULL);
        g_strfreev(typed[i].values);
    }
    for (char **operand = operands; operand && *operand; operand++)
        shardsim_request_add_operand(request, *operand);
    return is_parsed || refuse_flag(request, argv, cause, error);
}
