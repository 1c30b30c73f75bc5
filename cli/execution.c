#include "cli/execution.h"

#include "cli/reminder.h"
#include "cli/terminal.h"

typedef struct {
    bool has_begun;
    ProgressDisplay display;
    Reminder *placing; /* until the run's first word of its progress */
    char *placing_text;
} Meter;

static void print_note(void *context, const char *kind, const char *text)
{
    progress_erase(&((Meter *)context)->display);
    if (g_str_equal(kind, "fit"))
        terminal_print(stderr, "%s\n", text);
    else
        terminal_print(stderr, "%s: %s\n", kind, text);
}

static bool show_progress(void *context, const ShardsimProgress *progress)
{
    Meter *meter = context;
    gint64 now_us = g_get_monotonic_time();
    if (meter->placing && progress->stage == SHARDSIM_STAGE_PLACING)
        return true;
    if (!meter->has_begun)
        meter->display = progress_start(stderr, now_us);
    meter->has_begun = true;
    g_clear_pointer(&meter->placing, reminder_stop);
    g_clear_pointer(&meter->placing_text, g_free);
    if (progress->stage == SHARDSIM_STAGE_PLACING) {
        meter->placing_text = g_strdup(progress->detail);
        meter->placing = reminder_start(stderr, meter->placing_text, PROGRESS_LINE_US);
    } else if (progress->stage == SHARDSIM_STAGE_FINISHING) {
        progress_erase(&meter->display);
    } else if (progress_is_due(&meter->display, now_us)) {
        progress_show(&meter->display, now_us, progress->share,
                      meter->display.on_terminal ? progress->brief : progress->detail);
    }
    return true;
}

static bool print_bytes(G_GNUC_UNUSED void *context, const char *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stdout) == size;
}

ShardsimStatus execution_show(ShardsimRequest *request, ShardsimError **error)
{
    Meter meter = { 0 };
    shardsim_request_on_note(request, print_note, &meter);
    shardsim_request_on_progress(request, show_progress, &meter);
    shardsim_request_on_write(request, print_bytes, NULL);
    ShardsimResult *result = shardsim_execute(request, error);
    if (!result)
        return shardsim_error_status(*error);
    fputs(shardsim_result_output(result), stdout);
    ShardsimStatus status = shardsim_result_status(result);
    if (status == SHARDSIM_STATUS_UNMET)
        fflush(stdout); /* the failed lines come last even when both streams go to one file */
    for (size_t i = 0; shardsim_result_failure_at(result, i); i++)
        terminal_print(stderr, "%s\n", shardsim_result_failure_at(result, i));
    shardsim_result_free(result);
    return status;
}
