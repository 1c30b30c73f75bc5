/* A running cluster as a source of dumps. It is only ever sent GET requests. */
#pragma once

#include "models/import/source/source.h"

/* Whether `where` starts like a URL, of any scheme. */
bool live_is_url(const char *where);
/* No message quotes a credential, or the body of a reply that failed. */
bool live_read(const char *url, const SourceOptions *options, SourceSink *sink, GError **error);
