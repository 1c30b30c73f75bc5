/* The parameters and figures that a plug-in declares, and the values that a scenario gives the parameters. */
#pragma once

#include "models/plugin/loaded.h"
#include "models/record/record.h"
#include "models/scenario/scenario.h"

/* Checks the plug-in's lists, and gives the scenario's tree a value for each parameter, so that the scenario that is
 * kept with the results does not depend on the defaults. The lists are of OwnValue, and the scenario owns them. */
bool declared_resolve(const Plugin *plugin, Scenario *scenario, const GArray **parameters, const GArray **figures,
                      GError **error);

/* Fails unless each parameter in the map, which may be NULL, is declared by one of the plug-ins. */
bool declared_check_known(const Plugin *const *plugins, size_t count, const Tree *given, GError **error);
/* Takes the parameters that the plug-in does not declare out of the scenario's tree. For NULL that is all of them. */
void declared_drop_unknown(const Plugin *plugin, Scenario *scenario);
