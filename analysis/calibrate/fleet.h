/* A scenario's nodes in classes that are fitted as one, and the speeds that may set the pace of a copy. */
#pragma once

#include "models/cluster/transfer_model.h"

/* A speed that limits nothing. */
#define OPEN_BYTES_S 1e11

/* A NIC is part of PACE_READ and PACE_WRITE: no record tells it from the disk behind it. */
typedef enum { PACE_LIMIT, PACE_READ, PACE_WRITE, PACES_PER_CLASS, PACE_UPLINK = PACES_PER_CLASS } PaceKind;

enum { FLEET_MOST_CLASSES = 12, MOST_PACES = FLEET_MOST_CLASSES * PACES_PER_CLASS + SCENARIO_MAX_UPLINKS };

/* The entries of one tier to which the scenario gives the same speeds. */
typedef struct {
    const char *tier;
    const char *name;   /* for messages: "the hot nodes" */
    GPtrArray *entries; /* NodeSpec */
    double speeds_bytes_s[PACES_PER_CLASS], nic_bytes_s, apply_bytes_s;
    double clients_bytes_s[PACES_PER_CLASS]; /* the mean load on a node's disk at time 0 */
    bool states_limit;
    GPtrArray *nodes; /* FleetNode, of time 0 */
    unsigned turn;
} NodeClass;

typedef struct {
    const char *name;
    uint32_t node_class; /* ID_NONE: nothing is known of its speeds */
    LinkId links[PACES_PER_CLASS];
    LinkId uplinks[SCENARIO_MAX_UPLINKS]; /* the way out, which the way in follows; or LINK_NONE */
} FleetNode;

typedef struct {
    const Scenario *scenario;
    const TransferModel *model;
    NodeClass classes[FLEET_MOST_CLASSES];
    uint32_t class_count, pace_count;
    GArray *link_paces; /* by link: its pace, or ID_NONE */
    GHashTable *nodes, *uplinks;
    Arena *arena;
} Fleet;

/* `by_store_id`: nodes are looked up by that, in digits. */
Fleet *fleet_new(Arena *arena, const Scenario *scenario, bool by_store_id, GError **error);
/* A node that the scenario lacks is added, and is of the only class if there is just one. */
const FleetNode *fleet_node(Fleet *fleet, const char *name);
/* For a record that names no sender: the scenario's other nodes of the target's class take turns.
 * `ruled_out` is as for fleet_node, or NULL. */
const FleetNode *fleet_likely_sender(Fleet *fleet, const FleetNode *target, const char *ruled_out);
/* Runs the scenario to its first instant, if it has any load. */
void fleet_measure_clients(Fleet *fleet);
/* The cluster-wide setting; NULL if `key` is. */
const SettingValue *fleet_setting(const Fleet *fleet, const char *key);

static inline uint32_t pace_of(uint32_t node_class, PaceKind kind)
{
    return node_class * PACES_PER_CLASS + kind;
}

static inline PaceKind pace_kind(const Fleet *fleet, uint32_t pace)
{
    return pace < fleet->class_count * PACES_PER_CLASS ? pace % PACES_PER_CLASS : PACE_UPLINK;
}

/* Not for an uplink. */
static inline const NodeClass *pace_class(const Fleet *fleet, uint32_t pace)
{
    return &fleet->classes[pace / PACES_PER_CLASS];
}

static inline const UplinkSpec *pace_uplink(const Fleet *fleet, uint32_t pace)
{
    return &fleet->scenario->uplinks[pace - fleet->class_count * PACES_PER_CLASS];
}

/* What the scenario leaves to copying. */
double pace_given(const Fleet *fleet, uint32_t pace);
/* "disk.write of the hot nodes". */
const char *pace_name(const Fleet *fleet, uint32_t pace);
