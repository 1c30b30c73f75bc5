#include "models/systems.h"

#include "models/elasticsearch/system.h"
#include "models/pd/system.h"

const System *const systems[] = { &opensearch_2_system,
                                  &opensearch_3_system,
                                  &elasticsearch_7_system,
                                  &elasticsearch_8_system,
                                  &elasticsearch_9_system,
                                  &pd_system,
                                  NULL };
