/* The table of commands, and the making of a request for one. */
#include <string.h>

#include "api/call/gate.h"
#include "api/call/loaded.h"
#include "api/call/request.h"
#include "api/error.h"
#include "sim/util/choose.h"
#include "sim/util/each.h"
#include "sim/util/suggest.h"

static const Command *const commands[] = { &run_command,       &sweep_command,  &plan_command,    &audit_command,
                                           &tune_command,      &advise_command, &check_command,   &import_command,
                                           &calibrate_command, &report_command, &explain_command, &export_command,
                                           &settings_command,  &schema_command, &examples_command };

const char *shardsim_version(void)
{
    return SHARDSIM_VERSION;
}

const ShardsimCommand *shardsim_command_at(size_t index)
{
    return index < G_N_ELEMENTS(commands) ? &commands[index]->about : NULL;
}

const ShardsimOption *shardsim_option_at(const ShardsimCommand *command, size_t index)
{
    return command_option_at((const Command *)command, index);
}

static void clear_policy(void *item)
{
    OfferedPolicy *policy = item;
    g_free(policy->name);
    g_free(policy->identity);
}

ShardsimRequest *shardsim_request_new(const char *command, ShardsimError **error)
{
    INSIDE_GATE;
    const char *names[G_N_ELEMENTS(commands) + 1] = { NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i]->about.name;
    int index = 0;
    g_autoptr(GError) cause = NULL;
    if (!choose("command", command, names, &index, &cause)) {
        error_hand_over(cause, error);
        return NULL;
    }
    ShardsimRequest request = { commands[index], g_ptr_array_new_with_free_func(g_free),
                                .options = g_array_new(FALSE, FALSE, sizeof(GivenOption)),
                                .policies = g_array_new(FALSE, FALSE, sizeof(OfferedPolicy)) };
    g_array_set_clear_func(request.policies, clear_policy);
    return g_memdup2(&request, sizeof request);
}

static void drop_scenario(ShardsimRequest *request)
{
    g_clear_pointer(&request->scenario, loaded_release);
    g_clear_pointer(&request->source_path, g_free);
    if (request->source)
        g_string_free(g_steal_pointer(&request->source), TRUE);
}

void shardsim_request_free(ShardsimRequest *request)
{
    if (!request)
        return;
    INSIDE_GATE;
    drop_scenario(request);
    EACH_ITEM (request->options, GivenOption, given)
        g_free(given->value);
    g_array_unref(request->options);
    g_ptr_array_unref(request->operands);
    g_array_unref(request->policies);
    g_free(request);
}

const ShardsimCommand *shardsim_request_command(const ShardsimRequest *request)
{
    return &request->command->about;
}

void shardsim_request_add_operand(ShardsimRequest *request, const char *operand)
{
    g_ptr_array_add(request->operands, g_strdup(operand));
}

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

/* A name that has dashes already is quoted as it is. */
static void refuse_option(const Command *command, const char *given, GError **error)
{
    g_autofree char *typed = g_strconcat(*given == '-' ? "" : "--", given, NULL);
    const char *name = typed + strspn(typed, "-"), *own = command->about.name;
    Suggestion flag = suggestion_start(name);
    suggestion_offer(&flag, "help");
    for (size_t i = 0; command_option_at(command, i); i++)
        suggestion_offer(&flag, command_option_at(command, i)->name);
    bool is_own = g_strcmp0(flag.best, name) == 0; /* but typed with one dash */
    const char *owners = NULL;
    for (size_t i = 0; !is_own && i < G_N_ELEMENTS(study_flags); i++)
        if (g_str_equal(name, study_flags[i].flag))
            owners = study_flags[i].commands;
    if (owners)
        input_error(own, error, "no flag \"%s\"; --%s belongs to %s", typed, name, owners);
    else if (flag.best)
        input_error(own, error, "no flag \"%s\"; did you mean \"--%s\"?", typed, flag.best);
    else
        input_error(own, error, "no flag \"%s\"; see shardsim %s --help", typed, own);
}

bool shardsim_request_add_option(ShardsimRequest *request, const char *name, const char *value, ShardsimError **error)
{
    INSIDE_GATE;
    const ShardsimOption *option = command_find_option(request->command, name);
    g_autoptr(GError) cause = NULL;
    if (!option)
        refuse_option(request->command, name, &cause);
    else if ((option->kind == SHARDSIM_OPTION_SWITCH) != !value)
        input_error(request->command->about.name, &cause, "--%s %s value", name, value ? "takes no" : "needs a");
    else
        g_array_append_vals(request->options, &(GivenOption){ option, g_strdup(value) }, 1);
    if (cause)
        error_hand_over(cause, error);
    return !cause;
}

void shardsim_request_use_default_folder(ShardsimRequest *request)
{
    request->uses_default_folder = true;
}

void shardsim_request_join_ranks(ShardsimRequest *request)
{
    request->joins_ranks = true;
}

void shardsim_request_set_scenario_text(ShardsimRequest *request, const char *text, const char *path)
{
    INSIDE_GATE;
    drop_scenario(request);
    request->source = g_string_new(text);
    request->source_path = g_strdup(path ? path : "scenario");
}

void shardsim_request_set_scenario(ShardsimRequest *request, ShardsimScenario *scenario)
{
    INSIDE_GATE;
    ShardsimScenario *shared = loaded_share(scenario);
    drop_scenario(request);
    request->scenario = shared;
}

void shardsim_request_set_policy(ShardsimRequest *request, const ShardsimPlugin *plugin, const char *identity)
{
    shardsim_request_offer_policy(request, SET_POLICY_NAME, plugin, identity);
}

void shardsim_request_offer_policy(ShardsimRequest *request, const char *name, const ShardsimPlugin *plugin,
                                   const char *identity)
{
    for (guint i = request->policies->len; i-- > 0;)
        if (g_str_equal(g_array_index(request->policies, OfferedPolicy, i).name, name))
            g_array_remove_index(request->policies, i);
    OfferedPolicy policy = { .name = g_strdup(name), .identity = g_strdup(identity ? identity : "") };
    /* The caller's header may be older or newer than ours. */
    memcpy(&policy.calls, plugin, MIN(plugin->size, sizeof policy.calls));
    g_array_append_val(request->policies, policy);
}

void shardsim_request_on_note(ShardsimRequest *request, ShardsimNoteFunction note, void *context)
{
    request->note = note;
    request->note_context = context;
}

void shardsim_request_on_progress(ShardsimRequest *request, ShardsimProgressFunction progress, void *context)
{
    request->progress = progress;
    request->progress_context = context;
}

void shardsim_request_on_fork(ShardsimRequest *request, ShardsimForkFunction fork, void *context)
{
    request->fork = fork;
    request->fork_context = context;
}

void shardsim_request_on_write(ShardsimRequest *request, ShardsimWriteFunction write, void *context)
{
    request->write = write;
    request->write_context = context;
}
