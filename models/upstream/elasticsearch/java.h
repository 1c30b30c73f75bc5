/* Compiles the sources of java/ against an installation's jars, once for each user. */
#pragma once

#include "models/upstream/worker.h"

typedef struct {
    const char *folder; /* within java/; "" for the shared files */
    const char *name, *text;
} JavaSource;

/* Made by java.cmake. Ends with one that has no name. */
extern const JavaSource java_sources[];

/* Fills in `upstream`. False without an error if `home` has no server's jar. */
bool java_open(const char *home, Upstream *upstream, GError **error);
