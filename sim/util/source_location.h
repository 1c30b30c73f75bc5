/* Where in a user's input something was written, and the errors that point there. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Line and column count from 1. Line 0: `file` says it all, as in "--set seed=x". */
typedef struct {
    const char *file;
    int line;
    int column;
} SourceLocation;

/* A user's mistake, which ends in exit status 2. */
#define INPUT_ERROR (input_error_quark())
GQuark input_error_quark(void);
/* Its code where a run's policy is at fault, and not the scenario. */
enum { INPUT_ERROR_POLICY = 1 };

/* Sets an INPUT_ERROR that starts with "file:line:column: ", and returns false. */
bool source_location_fail(SourceLocation location, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The same for a whole file, a flag or a command. */
bool input_error(const char *name, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The text of such an error. The caller frees it. */
char *source_location_message(SourceLocation location, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "file:line:column". The caller frees it. */
char *source_location_text(SourceLocation location);
