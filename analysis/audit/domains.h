/* A cluster's failure domains: the nodes that fail as one. */
#pragma once

#include "analysis/audit/audit.h"
#include "models/cluster/cluster.h"

/* AuditNode: those that are not gone already. */
GArray *domains_list_nodes(const Cluster *cluster, Arena *arena);
/* Failure, with only its kind, name, event and `loses_masters`, in the audit's arena. Adds to the audit's notes. Errors
 * are INPUT_ERRORs. */
GArray *domains_list_failures(Audit *audit, const Cluster *cluster, SimTime at_ns, GError **error);
