#include "api/call/result.h"

#include "sim/util/texts.h"

ShardsimResult *result_new(const char *command)
{
    static const ResultForm formless = { 0 };
    Arena *arena = arena_new();
    ShardsimResult *result = g_new(ShardsimResult, 1);
    *result = (ShardsimResult){ command, &formless, .failures = arena_list(arena), .arena = arena };
    g_mutex_init(&result->lock);
    return result;
}

void result_free(ShardsimResult *result)
{
    g_clear_error(&result->undrawn);
    g_mutex_clear(&result->lock);
    arena_free(result->arena);
    g_free(result);
}

void result_set_document(ShardsimResult *result, char *text)
{
    result->text = arena_own(result->arena, text, g_free);
    result->is_document = true;
}

void result_add_failure(ShardsimResult *result, const char *format, ...)
{
    g_ptr_array_add(result->failures, arena_own(result->arena, TEXT_OF_ARGUMENTS(format), g_free));
}

Output *result_new_output(ShardsimResult *result)
{
    return arena_own(result->arena, output_in_memory(), (GDestroyNotify)output_free);
}

void result_add_summary(Output *output, const ShardsimResult *result)
{
    output_add(output, SUMMARY_FILE_NAME, g_bytes_new_static(result->json, strlen(result->json)));
}

const char *result_json(ShardsimResult *result)
{
    if (!result->json && result->form->json)
        result->json = arena_own(result->arena, result->form->json(result), g_free);
    return result->json;
}

const char *result_text(ShardsimResult *result)
{
    if (!result->text)
        result->text = result->form->text ? arena_own(result->arena, result->form->text(result), g_free) : "";
    return result->text;
}

const Output *result_files(ShardsimResult *result)
{
    if (!result->files && result->form->add_files) {
        result_json(result);
        result->files = result_new_output(result);
        result->form->add_files(result->files, result);
    }
    return result->files;
}

const Output *result_report(ShardsimResult *result)
{
    if (!result->report && result->form->add_report) {
        result->report = result_new_output(result);
        result->form->add_report(result->report, result, &result->undrawn);
    }
    return result->report;
}

bool result_commit(ShardsimResult *result, Output *output, bool with_report, GError **error)
{
    if (result_files(result))
        output_add_all(output, result->files);
    if (with_report && result_report(result))
        output_add_all(output, result->report);
    return output_commit(output, error);
}
