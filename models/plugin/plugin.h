/* A user's policy, loaded from a shared object that was built against include/shardsim/policy.h. */
#pragma once

#include "models/plugin/loaded.h"
#include "models/scenario/scenario.h"

/* Where a path may be given, this stands for the system's own policy. */
#define PLUGIN_STOCK "stock"

/* Runs the file's code, so `path` must come from the command line. For NULL or PLUGIN_STOCK, `plugin` is NULL. Errors
 * are INPUT_ERRORs. */
bool plugin_choose(const char *path, Plugin **plugin, GError **error);
/* One that is in memory already. `name` takes the place of a file's path, and `identity` that of its bytes. */
Plugin *plugin_adopt(const char *name, const ShardsimPlugin *calls, const char *identity, GError **error);
void plugin_free(Plugin *plugin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plugin, plugin_free)

/* The scenario's runs use the plug-in, if any, which must outlive them. Call it once, before the scenario is shared. */
bool plugin_attach(const Plugin *plugin, Scenario *scenario, GError **error);
