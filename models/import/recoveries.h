/* The recoveries that a cluster has recorded: each time that a node took a copy of a shard. */
#pragma once

#include "models/import/source/dump.h"
#include "models/import/table/kind.h"
#include "models/scenario/scenario.h"

#define RECOVERY_REQUEST                                                                                               \
    "_cat/recovery?v&bytes=b&h=index,shard,start_time,stop_time,type,stage,source_node,target_node,bytes_recovered,"   \
    "translog_ops"

typedef enum { FROM_PEER, FROM_REPOSITORY, FROM_OWN_DISK } RecoveryOrigin;

/* A figure that the record lacks is NAN. */
typedef struct {
    const char *shard;
    const char *source, *target; /* names, or the ids of stores. The source may be NULL */
    const char *leaving;         /* the store that gives the copy up, or NULL. It is the source only if that says so */
    RecoveryOrigin origin;
    bool is_done;
    double start_s; /* since 1970 */
    double time_s, rounding_s;
    double replay_s; /* the part of the time that went on missed writes */
    double bytes;
    double source_throttle_s, target_throttle_s;
} Recovery;

/* What differs between the records of the systems. */
typedef struct {
    const char *name;
    bool counts_region_sizes; /* before compression, and names stores by their ids */
} RecoveryFormat;

typedef struct {
    const RecoveryFormat *format; /* NULL while there are none */
    GArray *list;                 /* of Recovery */
    GHashTable *by_copy;
    unsigned repeats, cut_lines;
    double bare_size_bytes, bare_time_s; /* the units of a table's figures that have none; 0: not given */
    bool assumes_bytes;
    Arena *arena;
} Recoveries;

Recoveries *recoveries_new(Arena *arena);
/* With nothing known but who took which shard. */
Recovery recovery_of(const char *shard, const char *source, const char *target);
/* Copies the texts. Of two records of one recovery, the fuller is kept. */
bool recoveries_add(Recoveries *recoveries, const RecoveryFormat *format, Recovery recovery, SourceLocation location,
                    GError **error);

/* elasticsearch/recovery_records.c */
extern const RecoveryFormat elastic_recovery_format;
extern const TableKind elastic_recovery_table;
bool elastic_knows_recoveries(const Dump *dump);
bool elastic_read_recoveries(Recoveries *recoveries, const Dump *dump, GError **error);

/* pd/operator_log.c, for a whole file */
extern const RecoveryFormat pd_recovery_format;
bool pd_knows_operator_log(const Dump *file);
bool pd_read_operator_log(Recoveries *recoveries, const Dump *file, GError **error);
