/* Finds a node's elasticsearch.yml or opensearch.yml among other text. */
#pragma once

#include <stdbool.h>

/* Whether the lines from `start` on are such a file. `*stop` is set in either case, past the lines that may be YAML. */
bool pasted_yaml_find(const char *start, const char *end, const char **stop);
