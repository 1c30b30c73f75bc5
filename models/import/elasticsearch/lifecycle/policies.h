/* ILM's and ISM's policies, as JSON. A stage is a phase of ILM or a state of ISM. */
#pragma once

#include "models/import/elasticsearch/lifecycle/ageing.h"

/* Both end with NULL. The actions are in the order in which ILM takes them in the hot and warm phases. */
extern const char *const ilm_phases[], *const ilm_actions[];

bool policy_is_ism(const json_t *policy);
/* NULL if it has none of that name. */
json_t *policy_stage(const json_t *policy, const char *name);
/* Its options, or NULL. */
json_t *stage_action(const json_t *stage, const char *name);
/* The name of one item of an ISM state's actions. */
const char *ism_action_name(json_t *action);
bool policy_has_action(const json_t *policy, const char *name);
/* Of a time such as "30d"; NAN if there is none. */
double policy_time_ms(const json_t *json, const char *path);

/* The ILM policy that does what a data stream's own `lifecycle` does. */
json_t *policy_of_stream_lifecycle(const Ageing *ageing, const json_t *lifecycle);
/* For a dated series: it rolls over at that age, and does all else when `policy` would. */
json_t *policy_with_rollover(const Ageing *ageing, const json_t *policy, double period_ms);

/* Adds the policy to the imported cluster, less the features that are not modelled, and returns its name there. NULL if
 * the model does not take it even so. `user` is an index or a stream that has it. */
const char *policy_write(Ageing *ageing, const char *name, const json_t *policy, const char *user);
/* Whether that action has been taken out of the written policies. */
bool policy_lacks(const Ageing *ageing, const char *action);
/* As the written policy calls that stage. */
const char *policy_written_stage(const Ageing *ageing, const json_t *policy, const char *stage);
