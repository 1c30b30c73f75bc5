#include "cli/reminder.h"

#include "sim/util/signals.h"

struct Reminder {
    FILE *stream;
    const char *text;
    guint64 every_us;
    GAsyncQueue *stop;
    GThread *thread; /* NULL if the system would give none: the work then goes on in silence */
};

static void *repeat(void *context)
{
    const Reminder *reminder = context;
    while (!g_async_queue_timeout_pop(reminder->stop, reminder->every_us)) {
        fprintf(reminder->stream, "%s\n", reminder->text);
        fflush(reminder->stream);
    }
    return NULL;
}

Reminder *reminder_start(FILE *stream, const char *text, guint64 every_us)
{
    Reminder *reminder = g_new(Reminder, 1);
    *reminder = (Reminder){ stream, text, every_us, g_async_queue_new(), NULL };
    G_GNUC_UNUSED g_auto(SignalDelay) delay = delay_signals();
    reminder->thread = g_thread_try_new("reminder", repeat, reminder, NULL);
    return reminder;
}

void reminder_stop(Reminder *reminder)
{
    g_async_queue_push(reminder->stop, reminder);
    if (reminder->thread)
        g_thread_join(reminder->thread);
    g_async_queue_unref(reminder->stop);
    g_free(reminder);
}
