/* The node that served far more client load than the others of its tier. */
#pragma once

#include "models/record/record.h"

/* A sentence that names it and says when it cooled; NULL if no node was hot. The caller frees it. */
char *hot_node_text(const Record *record);
