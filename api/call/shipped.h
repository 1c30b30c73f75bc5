/* The files of scenarios/, which the build compiles in. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *folder; /* within scenarios/; empty at its top */
    const char *name;
    const char *text;
} ShippedFile;

/* Ends with a row of NULLs. The files of one folder stand together. */
extern const ShippedFile shipped_files[];

bool shipped_is_scenario(const ShippedFile *file);
/* An example's name: the path without its folders and .yaml. The caller frees it. */
char *shipped_name(const char *path);
/* The scenario whose name is that of `path`, in any letter case, or NULL. */
const ShippedFile *shipped_find(const char *path);
