#include "api/call/call.h"

#include "api/call/gate.h"
#include "api/call/shipped.h"
#include "sim/util/each.h"
#include "sim/util/texts.h"

enum { PROGRESS_US = 20000 };

static bool check_example_is_copied(const char *path, GError **error)
{
    const ShippedFile *example = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : shipped_find(path);
    return !example ||
           input_error(path, error, "no such file; `shardsim examples %s` writes that example here", example->name);
}

/* Only a plain run uses a loaded scenario as it is. */
static bool reads_loaded_again(const Call *call)
{
    return call->request->scenario &&
           (!g_str_equal(call->name, "run") || call_has(call, "set") || call_has(call, "upstream"));
}

bool call_start(Call *call, const ShardsimRequest *request, ShardsimResult *result, GError **error)
{
    const Command *command = request->command;
    const char *name = command->about.name, *operand = command->about.operand;
    const char *held = request->scenario ? request->scenario->origin.path : request->source_path;
    GPtrArray *list = arena_list(result->arena);
    if (held)
        g_ptr_array_add(list, (char *)held);
    g_ptr_array_extend(list, request->operands, NULL, NULL);
    g_ptr_array_add(list, NULL);
    const char *const *operands = (const char *const *)list->pdata;
    *call = (Call){ request, name, operands, result, .arena = result->arena };

    bool takes_scenario = g_strcmp0(operand, SCENARIO_OPERAND) == 0;
    if (held && !takes_scenario)
        return input_error(name, error, "it takes no scenario that is in memory");
    if (request->policies->len > 0 && !command_find_option(command, "policy"))
        return input_error(name, error, "it takes no policy");
    if (!*operands && operand && !command->operand_optional)
        return input_error(name, error, "%s is missing; see shardsim %s --help", operand, name);
    const char *surplus = command->takes_many ? NULL : operands[operand && *operands];
    if (surplus)
        return input_error(name, error, "\"%s\" is one argument too many; see shardsim %s --help", surplus, name);
    if (reads_loaded_again(call))
        return loaded_check_files_are_unchanged(request->scenario, error);
    return held || !takes_scenario || check_example_is_copied(*operands, error);
}

static const ShardsimOption *own_option(const Call *call, const char *name)
{
    const ShardsimOption *option = command_find_option(call->request->command, name);
    g_assert(option);
    return option;
}

static const GivenOption *last_given(const Call *call, const char *name)
{
    const ShardsimOption *option = own_option(call, name);
    const GivenOption *last = NULL;
    EACH_ITEM (call->request->options, const GivenOption, given)
        if (given->option == option)
            last = given;
    return last;
}

bool call_has(const Call *call, const char *name)
{
    return last_given(call, name) != NULL;
}

const char *call_text(const Call *call, const char *name)
{
    const GivenOption *given = last_given(call, name);
    return given ? given->value : NULL;
}

const char *const *call_list(Call *call, const char *name)
{
    if (!call_has(call, name))
        return NULL;
    const ShardsimOption *option = own_option(call, name);
    GPtrArray *values = arena_list(call->arena);
    EACH_ITEM (call->request->options, const GivenOption, given)
        if (given->option == option)
            g_ptr_array_add(values, given->value);
    g_ptr_array_add(values, NULL);
    return (const char *const *)values->pdata;
}

static void add_copies(Arena *arena, GPtrArray *list, const char *const *texts)
{
    for (; texts && *texts; texts++)
        g_ptr_array_add(list, arena_own(arena, g_strdup(*texts), g_free));
}

OriginalRequest call_origin(Call *call)
{
    const ShardsimScenario *held = call->request->scenario;
    GPtrArray *overrides = arena_list(call->arena);
    add_copies(call->arena, overrides, held ? held->origin.overrides : NULL);
    add_copies(call->arena, overrides, call_list(call, "set"));
    g_ptr_array_add(overrides, NULL);
    return (OriginalRequest){ arena_own(call->arena, g_strdup(*call->operands), g_free),
                              (const char *const *)overrides->pdata,
                              .source = held ? held->origin.source : call->request->source };
}

ShardsimScenario *call_load(Call *call, const OriginalRequest *origin, const Upstream *upstream, GError **error)
{
    if (call->request->scenario && !upstream && !call_has(call, "set"))
        return loaded_share(call->request->scenario);
    ShardsimScenario *loaded = loaded_new(origin, upstream, error);
    for (size_t i = 0; loaded && i < loaded->scenario->notes.count; i++)
        call_remark(call, "note", loaded->scenario->notes.items[i]);
    return loaded;
}

void call_remark(Call *call, const char *kind, const char *text)
{
    if (!call->request->note)
        return;
    gate_leave();
    call->request->note(call->request->note_context, kind, text);
    gate_enter();
}

void call_remarks(Call *call, const char *kind, const GPtrArray *texts)
{
    EACH_POINTER (texts, const char, text)
        call_remark(call, kind, text);
}

void call_note(Call *call, const char *format, ...)
{
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    call_remark(call, "note", text);
}

bool call_progress_is_due(Call *call)
{
    gint64 now_us = g_get_monotonic_time();
    if (now_us < call->next_progress_us)
        return false;
    call->next_progress_us = now_us + PROGRESS_US;
    return true;
}

bool call_progress(Call *call, ShardsimProgress progress)
{
    const ShardsimRequest *request = call->request;
    gate_leave();
    if (!call->is_cancelled && request->progress)
        call->is_cancelled = !request->progress(request->progress_context, &progress);
    gate_enter();
    return !call->is_cancelled;
}

void call_finish(Call *call)
{
    call_progress(call, (ShardsimProgress){ SHARDSIM_STAGE_FINISHING, 1, "finishing", "finishing" });
}
