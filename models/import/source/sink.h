/* What takes the files of a source, and how many it may be given. */
#pragma once

#include "sim/util/source_location.h"

#define SOURCE_MAX_FILE_BYTES ((size_t)1 << 30)
#define SOURCE_MAX_MAPPED_BYTES ((size_t)16 << 30) /* for the dumps that list every shard */
#define SOURCE_MAX_UNPACKED_BYTES ((size_t)4 << 30)
#define SOURCE_MAX_PIPED_BYTES ((size_t)256 << 20)
enum { SOURCE_MAX_FILES = 10000, SOURCE_MAX_DEPTH = 16 };

typedef struct SourceSink SourceSink;
struct SourceSink {
    /* Both arguments are borrowed. `name` is shown to the user, and never written into the scenario. */
    bool (*take)(SourceSink *sink, const char *name, const char *bytes, size_t length, GError **error);
    void (*skip)(SourceSink *sink, const char *name, const char *why);
};
