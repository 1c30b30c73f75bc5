/* Libraries that are slow to load live in modules beside the program, and are loaded when an input needs them. */
#pragma once

#include <glib.h>

/* The address of `symbol` in shardsim-NAME.so. `package` is what the error tells the user to install. */
const void *module_symbol(const char *name, const char *symbol, const char *package, GError **error);
