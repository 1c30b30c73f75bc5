/* Libraries that are slow to load live in modules, which are loaded when needed: beside the program or library in a
 * build, and under lib/ once installed. */
#pragma once

#include <dlfcn.h>
#include <glib.h>

/* The folder of the program or shared library that holds this code, or NULL. The caller frees it. */
char *module_home(void);
/* The address of `symbol` in shardsim-NAME.so, or NULL and why not. `scope` is RTLD_LOCAL or RTLD_GLOBAL. */
const void *module_symbol(const char *name, const char *symbol, int scope, const char **why_not);
/* The same for a module that wraps `package`, which the error tells the user to install. */
const void *module_require(const char *name, const char *symbol, const char *package, GError **error);
