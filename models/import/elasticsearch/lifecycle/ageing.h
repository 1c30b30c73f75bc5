/* The indices that age under a policy, and the streams that they form. Times are in milliseconds since 1970, and NAN
 * if unknown. */
#pragma once

#include "models/import/elasticsearch/lifecycle/dumps.h"

#define HOUR_MS 3600e3
#define DAY_MS (24 * HOUR_MS)

typedef struct IndexStream IndexStream;

typedef struct {
    const ListedIndex *listed;
    IndexStream *stream;     /* or NULL */
    const char *policy_name; /* NULL: it is not managed */
    json_t *policy;          /* NULL then too, and if no dump has it */
    const json_t *explained; /* by ILM or ISM, or NULL */
    bool is_paused;          /* its policy does not run until a person steps in */
    double number;           /* that its name ends in */
    double born_ms;          /* of a shrunk or mounted index, when the one that it was made from was created */
    double rolled_ms;
    const ListedIndex *successor; /* that a shrink or a mount under way has made of it, or NULL */
} AgeingIndex;

/* A dated series has a new index each day, say, which its writers make: logs-2026.03.01. */
typedef enum { STREAM_OF_DATA, STREAM_BEHIND_ALIAS, STREAM_OF_DATES } StreamKind;

struct IndexStream {
    const char *name;
    StreamKind kind;
    const json_t *dumped; /* by _data_stream, or NULL */
    GPtrArray *members;   /* of AgeingIndex, oldest first. The last takes the writes */
    double period_ms;     /* of a dated series */
};

typedef struct {
    Elastic *elastic;
    ImportedCluster *imported;
    const LifecycleDumps *dumps;
    Arena *arena;
    GPtrArray *indices, *streams;
    GHashTable *written_policies; /* a policy's text -> its name in the imported cluster */
    json_t *missing_labels;       /* the set of those that a policy asks for, and no node has */
    double now_ms;
} Ageing;

static inline AgeingIndex *stream_member(const IndexStream *stream, unsigned position)
{
    return stream->members->pdata[position];
}

static inline AgeingIndex *stream_write_index(const IndexStream *stream)
{
    return stream_member(stream, stream->members->len - 1);
}

static inline const char *ageing_setting(const AgeingIndex *index, const char *key)
{
    return json_text_at(index->listed->settings, key);
}

/* Of its primaries. */
static inline double ageing_bytes(const AgeingIndex *index)
{
    const GArray *sizes = index->listed->data->sizes_bytes;
    double bytes = 0;
    for (unsigned i = 0; i < sizes->len; i++)
        bytes += g_array_index(sizes, double, i);
    return bytes;
}
