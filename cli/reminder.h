/* Repeats a line from a thread of its own, during work that cannot say how far it has come. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct Reminder Reminder;

/* The first line comes after `every_us` too. `text` must outlive the reminder. */
Reminder *reminder_start(FILE *stream, const char *text, guint64 every_us);
/* Frees it. No line comes after this returns. */
void reminder_stop(Reminder *reminder);
