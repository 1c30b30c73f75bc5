/* How each act is written, for the table in requests.c. */
#pragma once

#include "models/pd/requests/pd_ctl.h"

/* setting_commands.c */
ActWriter command_set_cluster, command_set_tables;
/* As PD and TiKV read it. */
const char *command_setting_text(const Console *console, const SettingValue *value);

/* store_limits.c */
/* Gives every store the limits that it has in a run under that value of schedule.store-limit. */
void command_limit_stores(const Console *console, const SettingValue *limit, Procedure *procedure, Part part);
/* The same for a store that has just joined, where it would not have them by itself. */
/* `own` is all of that store's settings. */
void command_limit_store(const Console *console, NodeId node, SettingList own, Procedure *procedure, Part part);
void command_limit_new_store(const Console *console, NodeId node, Procedure *procedure);

/* store_commands.c */
ActWriter command_drain, command_remove, command_add_stores, command_stop, command_start, command_relabel;
ActWriter command_set_stores;
