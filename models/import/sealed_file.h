/* A scenario that a command writes. A checksum in its first line tells a file that the command may replace from one
 * with a person's work in it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *path;
    const char *command;
    bool replaces_any;
} SealedFile;

/* `body` below such a line. The caller frees it. */
char *sealed_text(const char *command, const char *body);
bool sealed_file_check(SealedFile file, GError **error);
/* Refuses, even with `replaces_any`, a file that is one of `inputs` under any name. "-" is standard input. */
bool sealed_file_check_is_no_input(SealedFile file, const char *const *inputs, GError **error);
/* Checks again, as the file may have changed during long work. Of a link, the target is replaced. */
bool sealed_file_write(SealedFile file, const char *text, GError **error);
