/* A plug-in, once its file is loaded. */
#pragma once

#include "include/shardsim/policy.h"

/* Immutable, so runs may share it. */
typedef struct {
    ShardsimPlugin calls; /* those that its header did not know are NULL */
    char *path;           /* as typed */
    char *digest;         /* of the file */
    void *handle;
} Plugin;
