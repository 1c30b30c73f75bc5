/* One execution of a request: its options as a command reads them, and what it tells its host. */
#pragma once

#include "api/call/loaded.h"
#include "api/call/request.h"
#include "api/call/result.h"

struct Call {
    const ShardsimRequest *request;
    const char *name;            /* the command's */
    const char *const *operands; /* ends with NULL. A scenario in memory is there by its path */
    ShardsimResult *result;
    Arena *arena; /* the result's */
    gint64 next_progress_us;
    bool is_cancelled;
};

/* Checks the number of operands. */
bool call_start(Call *call, const ShardsimRequest *request, ShardsimResult *result, GError **error);

/* Each names an option of the command. The texts are the request's, so a result must copy those that it keeps. */
bool call_has(const Call *call, const char *name);
/* The last value, or NULL. */
const char *call_text(const Call *call, const char *name);
/* All values, and then NULL; or NULL if there is none. */
const char *const *call_list(Call *call, const char *name);

/* The path, source and overrides of the scenario. They last as long as the result, but for the source. */
OriginalRequest call_origin(Call *call);
/* Loads the scenario and gives its notes, unless the request holds it as it is wanted. The caller releases it. */
ShardsimScenario *call_load(Call *call, const OriginalRequest *origin, const Upstream *upstream, GError **error);

void call_remark(Call *call, const char *kind, const char *text);
void call_remarks(Call *call, const char *kind, const GPtrArray *texts);
void call_note(Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Long work asks this often, since other threads' forks wait for it too. */
bool call_progress_is_due(Call *call);
/* False once the host has cancelled. The work must then fail, and need not set an error. */
bool call_progress(Call *call, ShardsimProgress progress);
/* Tells that the simulating is over. */
void call_finish(Call *call);
