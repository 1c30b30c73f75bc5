/* Where dumps come from: files, folders, archives and live clusters all give named buffers, one at a time. */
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

typedef struct {
    const char *ca_file;
    const char *cert_file, *key_file; /* the client's own */
    double timeout_s;                 /* 0: the default */
    bool allows_plain_http;           /* credentials may go to another machine without TLS */
} SourceOptions;

bool source_is_archive(const char *bytes, size_t length);
/* `where` is a file, a folder, an archive, or "-" for standard input. */
bool source_read(const char *where, const SourceOptions *options, SourceSink *sink, GError **error);

/* live.c: whether `where` starts like a URL, of any scheme. */
bool live_is_url(const char *where);
/* No message quotes a credential, or the body of a reply that failed. */
bool live_read(const char *url, const SourceOptions *options, SourceSink *sink, GError **error);
