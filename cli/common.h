/* The flags of every command that simulates. */
#pragma once

#include "cli/command.h"

#define SUMMARY_FILE_NAME "summary.json"

typedef struct {
    char *folder;
    char **overrides;
    char *policy;
    char *upstream;
    gboolean lockstep;
    gboolean json, no_report;
} CommonFlags;

/* Parses the command's `own` flags and the common ones. */
bool common_parse(Call *call, const GOptionEntry *own, CommonFlags *flags, GError **error);
/* `undrawn` says why the report has no charts, or is NULL. */
void common_note_undrawn(const GError *undrawn);
/* And then where the results are. */
void common_print_verdict(const CommonFlags *flags, const char *verdict);
