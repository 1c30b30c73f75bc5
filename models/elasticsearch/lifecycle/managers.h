/* Elasticsearch's index lifecycle management (ILM), and OpenSearch's Index State Management (ISM). */
#pragma once

#include "models/elasticsearch/settings/settings.h"

extern const LifecycleManager ilm_manager, ism_manager;
/* Version 7 has no limit of its own on a shard's documents. */
extern const LifecycleManager ilm_7_manager;

#define LIFECYCLE_MANAGER(profile)                                                                                     \
    ((profile)&PROFILE_OS ? &ism_manager : (profile)&PROFILE_E7 ? &ilm_7_manager : &ilm_manager)
