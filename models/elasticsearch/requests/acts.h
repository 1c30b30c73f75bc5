/* How each act is written, for the table in requests.c. */
#pragma once

#include "models/elasticsearch/requests/curl.h"

/* setting_requests.c */
ActWriter request_set_cluster, request_set_indices;
/* With flat keys, and null for a reset. */
json_t *request_settings_json(SettingList values);
/* Sets the cluster's values, which it takes, so that they are the ones in force. */
void request_put_cluster_settings(Instruction *instruction, json_t *values);
void request_check_cluster_settings(Instruction *instruction, json_t *values);

/* node_requests.c */
ActWriter request_drain, request_remove, request_add_nodes, request_stop, request_start, request_relabel;
void request_end_drains(Console *console, Procedure *procedure);
/* The setting that excludes the names in force and the drained nodes, with and without the targets of two acts, which
 * may be NULL. */
json_t *request_exclusion(const Console *console, const Act *with, const Act *without);

/* index_requests.c */
ActWriter request_move, request_create_indices, request_delete_indices, request_force_merge;
