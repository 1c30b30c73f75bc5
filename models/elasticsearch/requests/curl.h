/* Requests as lines for a shell. The texts live in the instruction's arena. */
#pragma once

#include "models/cluster/procedure/console.h"
#include "sim/util/json.h"

#define URL_VARIABLE "CLUSTER_URL"

/* `path` is encoded already. Takes `body`, which may be NULL. */
void curl_send(Instruction *instruction, const char *method, const char *path, json_t *body);
void curl_get(Instruction *instruction, const char *path);
/* A request that the cluster must acknowledge. */
void curl_change(Instruction *instruction, const char *method, const char *path, json_t *body);

/* Takes `json`. */
const char *curl_json(Arena *arena, json_t *json);
/* The index as a part of a path. NULL, with a caution, if the cluster would take its name for other indices. */
const char *curl_index(const Console *console, DataId index, Procedure *procedure);
