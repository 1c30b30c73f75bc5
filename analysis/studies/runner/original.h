/* The scenario that a study's variants depart from, and whose code decides in their runs. */
#pragma once

#include "models/plugin/plugin.h"
#include "models/upstream/upstream.h"

/* The texts are as typed. */
typedef struct {
    const char *path;
    const char *const *overrides; /* KEY=VALUE, for every variant; ends with NULL, or is NULL */
    const char *policy;           /* a plug-in for every variant, or NULL */
    const char *upstream;         /* the HOME of an installation, or NULL */
    bool lockstep;
    const GString *source; /* read in place of the file at `path`, or NULL */
    GPtrArray *plugins;    /* Plugin: loaded already, and found by their paths; or NULL */
} OriginalRequest;

typedef struct {
    OriginalRequest request; /* borrowed */
    const GString *source;   /* the file is read once, so that editing it does not touch a running study */
    GPtrArray *policies;     /* Plugin: those that were asked for so far */
    Upstream *upstream;      /* or NULL */
    const char *fingerprint; /* of all that decides every variant's results */
    Arena *arena;
} Original;

/* Errors are INPUT_ERRORs. */
Original *original_open(const OriginalRequest *request, GError **error);
void original_free(Original *original);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Original, original_free)

/* Loads a plug-in once. `plugin` is NULL for the system's own policy. */
bool original_find_policy(Original *original, const char *path, const Plugin **plugin, GError **error);
/* With further overrides, which end with NULL or are NULL, and with another plug-in unless `policy` is NULL. */
Scenario *original_load(Original *original, const char *const *overrides, const char *policy, GError **error);

/* For a command that judges each run alone. A scenario without expect lines gets those of `defaults`, a --set that is
 * then left in `lines`. */
Scenario *original_load_to_judge(Original *original, const char *command,
                                 const char *(*defaults)(const Scenario *scenario, Arena *arena), const char **lines,
                                 GError **error);

/* Whether one of these --set values, which end with NULL, is the seed. */
bool overrides_set_seed(const char *const *overrides);
