#include <criterion/criterion.h>
#include <glib-unix.h>

#include "cli/reminder.h"
#include "cli/terminal.h"

TestSuite(progress, .timeout = 120);

static char *text_of(FILE *log)
{
    enum { ROOM = 256 };
    char *text = g_malloc0(ROOM + 1);
    cr_assert_eq(fseek(log, 0, SEEK_SET), 0);
    cr_assert_lt(fread(text, 1, ROOM, log), ROOM);
    fclose(log);
    return text;
}

/* What a file gets from work that reports each second, for `length_s`. */
static char *log_of_work(gint64 length_s)
{
    const gint64 start_s = 1000;
    FILE *log = tmpfile();
    cr_assert(log);
    ProgressDisplay progress = progress_start(log, start_s * G_USEC_PER_SEC);
    for (gint64 second = 0; second <= length_s; second++) {
        gint64 now_us = (start_s + second) * G_USEC_PER_SEC;
        g_autofree char *detail = g_strdup_printf("after %" G_GINT64_FORMAT, second);
        if (progress_is_due(&progress, now_us))
            progress_show(&progress, now_us, 0.5, detail);
    }
    progress_erase(&progress);
    return text_of(log);
}

Test(progress, short_work_leaves_a_log_empty)
{
    g_autofree char *log = log_of_work(29);
    cr_assert_str_empty(log);
}

Test(progress, long_work_logs_a_plain_line_twice_a_minute)
{
    g_autofree char *log = log_of_work(100);
    cr_assert_str_eq(log, "after 30\nafter 60\nafter 90\n");
}

Test(progress, lines_missed_in_a_long_silence_are_not_made_up_for)
{
    FILE *file = tmpfile();
    cr_assert(file);
    ProgressDisplay progress = progress_start(file, 0);
    progress_show(&progress, G_TIME_SPAN_HOUR, 0.5, "late");
    cr_assert_not(progress_is_due(&progress, G_TIME_SPAN_HOUR + G_TIME_SPAN_SECOND));
    fclose(file);
}

Test(progress, a_reminder_that_is_stopped_in_time_says_nothing)
{
    FILE *file = tmpfile();
    cr_assert(file);
    reminder_stop(reminder_start(file, "placing", G_TIME_SPAN_DAY));
    g_autofree char *log = text_of(file);
    cr_assert_str_empty(log);
}

Test(progress, a_reminder_repeats_its_line)
{
    int ends[2];
    cr_assert(g_unix_open_pipe(ends, 0, NULL));
    FILE *from = fdopen(ends[0], "r");
    FILE *to = fdopen(ends[1], "w");
    cr_assert(from && to);
    Reminder *reminder = reminder_start(to, "placing", 20 * G_TIME_SPAN_MILLISECOND);
    for (int count = 0; count < 2; count++) {
        char line[16];
        cr_assert_str_eq(fgets(line, sizeof line, from), "placing\n");
    }
    reminder_stop(reminder);
    fclose(to);
    fclose(from);
}
