/* A runbook's acts as requests that every modelled version of OpenSearch and Elasticsearch takes. */
#pragma once

#include "models/cluster/procedure/console.h"

extern const RequestWriter elasticsearch_requests;
