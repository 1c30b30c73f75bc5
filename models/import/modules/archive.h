/* What shardsim-archive.so offers. */
#pragma once

#include "models/import/source/sink.h"

#define UNPACKER_SYMBOL "shardsim_unpacker"

typedef struct {
    /* Passes each file of a zip or tar archive to the sink. The archive's own faults are set in `domain`. */
    bool (*unpack)(const char *name, const char *bytes, size_t length, SourceSink *sink, GQuark domain, GError **error);
} Unpacker;
