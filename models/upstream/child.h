/* A child process that answers each line of JSON on its standard input with one on its standard output.
 *
 * It is killed when the thread that started it ends, however that happens.
 */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* A child that crashed or made no sense, or a difference found in lockstep. */
#define UPSTREAM_ERROR (upstream_error_quark())
GQuark upstream_error_quark(void);

typedef struct Child Child;

/* `name` is for errors. argv[0] is a path. */
Child *child_start(const char *name, char **argv, GError **error);
/* The error quotes the child's standard error. After one, the child is of no more use. */
json_t *child_ask(Child *child, const json_t *request, GError **error);
void child_free(Child *child);

/* Runs a tool, such as a compiler, to its end in `folder`. The error is what it printed. */
bool child_run_tool(const char *folder, char **argv, GError **error);
