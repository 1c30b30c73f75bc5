/* The plug-ins of a study, from --policy or --vary policy=. Each is loaded once, before the first run. */
#pragma once

#include "analysis/studies/study.h"
#include "models/plugin/plugin.h"

typedef GPtrArray Policies;

/* Its values are paths for plugin_choose, and never reach the scenario. */
bool key_is_policy(const StudyKey *key);

/* `fixed` may be NULL. The plug-ins last as long as the study. */
bool policies_load(const Study *study, const char *fixed, Policies *policies, GError **error);
/* NULL for the system's own policy. */
const Plugin *policies_find(const Policies *policies, const char *path);
