/* The files of scenarios/, which the build compiles in. */
#pragma once

typedef struct {
    const char *folder; /* within scenarios/; empty at its top */
    const char *name;
    const char *text;
} ShippedFile;

/* Ends with a row of NULLs. The files of one folder stand together. */
extern const ShippedFile shipped_files[];
