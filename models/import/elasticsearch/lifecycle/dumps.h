/* What the dumps say of lifecycles, as the servers wrote it. Where two name the same thing, the later wins. */
#pragma once

#include "models/import/elasticsearch/elastic.h"

struct LifecycleDumps {
    json_t *ilm_policies, *ism_policies;   /* by name */
    json_t *ilm_users;                     /* index -> the name of the policy that lists it */
    json_t *ilm_explained, *ism_explained; /* by index */
    json_t *data_streams;                  /* by name */
    json_t *aliases;                       /* index -> alias -> {is_write_index} */
    json_t *rollovers;                     /* index -> alias or data stream -> {time} */
    json_t *index_templates, *component_templates, *legacy_templates; /* by name */
    json_t *shutdowns;                                                /* by the node's id */
    bool has_ism_policies, has_data_streams;
    bool explains_all_of_ism; /* an index that ISM's explain lacks is not managed */
    bool is_ilm_stopped;
    double clock_ms; /* the latest that a node told; NAN if none did */
};
