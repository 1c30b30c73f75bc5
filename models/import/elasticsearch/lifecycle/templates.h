/* What the templates give an index that is yet to be made. */
#pragma once

#include "models/import/elasticsearch/lifecycle/ageing.h"

/* Flat settings, for an index or a data stream of that name. NULL if no template matches, or a dump of one of its
 * components is missing. */
json_t *templates_settings(const Ageing *ageing, const char *name, bool is_data_stream);
/* The name of the ISM policy whose ism_template matches, or NULL. */
const char *templates_ism_policy(const Ageing *ageing, const char *name);
