/* The flags of every command that simulates: run, sweep and plan. */
#pragma once

#include "cli/command.h"

#define SUMMARY_FILE_NAME "summary.json"

typedef struct {
    char *path, *folder;
    char **overrides;
    char *policy;
    char *upstream;
    gboolean lockstep;
    gboolean json, no_report;
} CommonFlags;

/* Parses the command's `own` flags and the common ones. */
bool common_parse(const Command *command, const GOptionEntry *own, char **argv, CommonFlags *flags, GError **error);
void common_clear(CommonFlags *flags);
