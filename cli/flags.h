/* A command's arguments, parsed by the library's table of its options. */
#pragma once

#include <glib.h>

#include "include/shardsim/shardsim.h"

/* Adds them to the request; the first is the command's name. Prints help and exits if asked to. Errors are
 * INPUT_ERRORs. */
bool flags_parse(ShardsimRequest *request, char **argv, GError **error);
