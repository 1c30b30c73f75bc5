/* The commands, and what they share: exit statuses, flags, and loading a scenario. */
#pragma once

#include "analysis/metrics/expect.h"
#include "models/upstream/upstream.h"

typedef enum { STATUS_DONE, STATUS_UNMET, STATUS_BAD_INPUT, STATUS_FAULT } Status;

typedef struct Command Command;

/* One use of a command. */
typedef struct {
    const Command *command;
    char **argv;     /* the first is the command's name */
    char **operands; /* once parsed; the list ends with NULL */
    Status status;
    Arena *arena; /* owns the values of the flags */
} Call;

struct Command {
    const char *name;
    const char *operand; /* the one that it takes, as help shows it; NULL if it takes none */
    bool operand_optional;
    const char *summary;
    bool (*run)(Call *call, GError **error);
};

extern const Command advise_command;
extern const Command run_command, sweep_command, plan_command, check_command, export_command, settings_command;
extern const Command audit_command, calibrate_command;
extern const Command explain_command, import_command, report_command, examples_command, schema_command;
extern const Command tune_command;

/* Parses the call into the entries' variables, and prints help and exits if asked to. Declare text flags as
 * G_OPTION_ARG_FILENAME: those bytes are passed on as typed, whatever the locale. */
bool command_parse(Call *call, const GOptionEntry *entries, GError **error);
/* The same for a command that takes several operands. */
bool command_parse_many(Call *call, const GOptionEntry *entries, GError **error);

/* `own`, which ends with an entry without a name, and then `count` more. The list ends the same way. */
GArray *command_entries_with(const GOptionEntry *own, const GOptionEntry *more, guint count);

/* Finds `typed` among `choices`, which ends with NULL. `what` names the kind of thing in the error. */
bool command_choose(const char *what, const char *typed, const char *const *choices, int *index, GError **error);

#define SET_ENTRY(variable)                                                                                            \
    {                                                                                                                  \
        "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(variable),                                                         \
            "Change a setting, or a path in the scenario; repeatable", "KEY=VALUE"                                     \
    }

/* A scenario whose `expect` lines are known to be good. The call owns all of it. */
typedef struct {
    Scenario *scenario;
    Expectations *expectations;
    Upstream *upstream; /* set before loading, it chooses the system */
} Loaded;

/* Loads the operand, and prints its notes. */
bool command_load(Call *call, char **overrides, Loaded *loaded, GError **error);
