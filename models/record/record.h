/* What a run leaves behind. A record owns all that it points to, and results.h5 holds exactly this.
 *
 * Times are seconds. Nodes, tiers and data sets are indices into the record's own lists.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "sim/util/arena.h"

#define RECORD_NONE UINT32_MAX

/* A slowdown is a request's time over its time without copying, as a mean over a window. Above SLOWDOWN_SLOW it is
 * slow. */
enum { SLOWDOWN_WINDOW_S = 10, SLOWDOWN_SLOW = 2 };

typedef enum { OUTCOME_SETTLED, OUTCOME_STUCK, OUTCOME_MOVING, OUTCOME_CYCLING } Outcome;

/* What a run measures as it goes. Each member has a row in `metrics`, and a NAN is the summary's null.
 *
 * They are stored in this order. A new one goes last and is a double, even if it counts, so that it can be null in a
 * file that was saved without it. */
typedef struct {
    Outcome outcome;
    double end_s;
    double recovery_s, settle_s, unavailable_s, write_blocked_s;
    double moved_bytes, rebuilt_bytes, cancelled_bytes;
    double peak_disk;
    uint64_t moves, rebuilds, wasted_moves, leader_transfers, splits, merges, refused;
    uint64_t lost_shards, unassigned_copies;
    double least_moves, least_recovery_s;
    /* The cost to clients: the highest share of a disk's or NIC's speed in use, the time with some disk or NIC above
     * 80%, and the client bytes that no copy or no hardware could serve. */
    double peak_disk_io, peak_nic, disk_busy_s, nic_busy_s, unserved_bytes;
    double faults, shards_ever_lost, longest_recovery_s, degraded_s; /* over the whole run */
    double finish_s, skipped_events, quorum_lost_shards, first_loss_s;
    double barred_copies, last_recovery_s, last_rebuild_s;
    double monthly_cost, traffic_cost;
    double full_disks;
    double peak_slowdown, slow_s;
    double copysets;
    double repairable_copies, unavailable_shards, write_blocks; /* at the end */
} Totals;

typedef struct {
    const char *name;
    double amount;
} Tally;

typedef struct {
    const char *key, *value;
} Label;

/* The tier of a node that nothing puts in another. */
#define TIER_DEFAULT "data"

typedef struct {
    const char *name;
    double peak_disk, peak_disk_io; /* of the nodes that were in it at the time */
} RecordTier;

typedef struct {
    const char *name;
    GArray *labels; /* Label, as at the end */
    bool holds_data;
    double disk_capacity_bytes;
    uint32_t tier; /* as at the end; RECORD_NONE unless it holds data */
} RecordNode;

typedef enum { MOVE_RELOCATION, MOVE_REBUILD, MOVE_LEADER, MOVE_CANCELLED } MoveKind;

typedef struct {
    double start_s, end_s;
    double bytes;
    uint32_t data, shard;
    uint32_t from; /* the node that the copy or the lead left; for a rebuild, the sender */
    uint32_t to;
    uint32_t sender; /* RECORD_NONE for a change of leader */
    MoveKind kind;
    const char *reason;
} RecordMove;

typedef struct {
    uint32_t data, shard, node;
    bool leader;
} RecordCopy;

/* Absent: not yet added, or removed after a drain. */
typedef enum { PRESENCE_ABSENT, PRESENCE_UP, PRESENCE_DOWN } Presence;

typedef struct {
    double time_s;
    uint32_t node;
    Presence presence;
} PresenceChange;

typedef struct {
    double disk_used_bytes;
    double read_bytes_s, write_bytes_s; /* client load served */
    double sent_bytes, received_bytes;  /* by copying, since time 0 */
    uint32_t copies, leaders;
    Presence presence;
} NodeSample;

typedef struct {
    double time_s;
    double copied_bytes;                         /* since time 0 */
    uint32_t missing_copies, unavailable_shards; /* the most since the sample before */
    uint32_t transfers;
    uint32_t limit;      /* what limited copying at this moment: an index into `limits`, or RECORD_NONE */
    uint32_t node_count; /* the nodes after these were not yet added */
    NodeSample *nodes;
    double slowdown; /* the most on any node since the sample before */
} Sample;

/* Event: the scenario did it. Notice: the system did or saw it. Refusal: the system turned a request down.
 * Finding: a sentence for the verdict, such as why the run is stuck. Loss: shards went for good. */
typedef enum { LOG_EVENT, LOG_NOTICE, LOG_REFUSAL, LOG_FINDING, LOG_LOSS } LogEntryKind;

typedef struct {
    double time_s;
    LogEntryKind kind;
    const char *text;
} LogEntry;

/* A level of disk use at which the system acts, as set at the end. One of `share` and `free_bytes` is NAN. */
typedef struct {
    const char *name;
    double share, free_bytes;
    double first_reached_s; /* NAN if no disk did */
    uint32_t first_node;    /* or RECORD_NONE */
} Watermark;

/* When a disk of one tier first reached a watermark. */
typedef struct {
    uint32_t watermark, tier;
    double share, free_bytes; /* as on that node, then */
    double first_reached_s;
    uint32_t first_node;
} TierWatermark;

/* The units of a plug-in's parameters and figures. No figure has one of the last two. */
typedef enum { OWN_NUMBER, OWN_COUNT, OWN_BYTES, OWN_SECONDS, OWN_RATE, OWN_SHARE, OWN_FLAG, OWN_TEXT } OwnUnit;

/* A parameter or a figure that a plug-in has declared. */
typedef struct {
    const char *name;
    OwnUnit unit;
    double number;    /* NAN for a text, and for a null figure */
    const char *text; /* a parameter as it was written; NULL for a figure */
} OwnValue;

typedef struct {
    const char *name, *description, *system;
    const char *policy;   /* the plug-in's name, or "" */
    const char *upstream; /* the real system whose code took part, or "" */
    const char *scenario_yaml;
    uint64_t seed;
    double start_date_s; /* of time 0, since 1970 in UTC; NAN if the scenario gives none */
    Totals totals;
    GArray *parameters, *figures; /* OwnValue */
    GArray *crossing_bytes;       /* Tally per label */
    GArray *limits;               /* Tally: seconds for which each limit set the pace of copying */
    GArray *holds;                /* Tally: seconds for which each setting kept further copies from starting */
    GArray *watermarks;           /* Watermark, lowest first */
    GArray *tier_watermarks;      /* TierWatermark: those that were reached. Empty unless there are several tiers */
    GArray *tiers;                /* RecordTier */
    GArray *nodes;                /* RecordNode */
    GPtrArray *data_names;
    GArray *moves;            /* RecordMove, in the order they ended */
    GArray *placement;        /* RecordCopy at the end, on live nodes */
    GArray *samples;          /* Sample; the last is the end of the run */
    GArray *log;              /* LogEntry */
    GArray *presence_changes; /* PresenceChange, in the order of their times */
    GStringChunk *texts;
    Arena *arena; /* owns all of it */
} Record;

/* Empty, with every list made. The lists free their nodes' labels and their samples' nodes. */
Record *record_new(void);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* NULL if no disk of the tier reached that watermark, or if there is only one tier. */
TierWatermark *record_tier_watermark(const Record *record, uint32_t tier, uint32_t watermark);

/* A copy of `text` that lives as long as the record. */
const char *record_text(Record *record, const char *text);
