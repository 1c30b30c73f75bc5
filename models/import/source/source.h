/* Where dumps come from: files, folders, archives and live clusters all give named buffers, one at a time. */
#pragma once

#include "models/import/source/sink.h"

typedef struct {
    const char *system; /* as the user names it, or NULL */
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
