/* What all parts of the tool need: the clock, other programs, and giving up. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "sim/util/json.h"

double now_s(void);
void sleep_until(double when_s);
/* Prints the message and exits, which stops the servers. */
G_GNUC_PRINTF(1, 2) G_GNUC_NORETURN void give_up(const char *format, ...);
/* Returns the program's output, which the caller frees. Gives up if it fails. */
char *command_output(const char *const *argv);
#define COMMAND(...) g_free(command_output((const char *[]){ __VA_ARGS__, NULL }))
void save_text(const char *path, const char *text);
/* The number at a path of keys such as "index/size", or NAN. */
double figure_at(const json_t *object, const char *path);
