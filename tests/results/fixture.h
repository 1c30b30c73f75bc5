/* What the tests of results share: a small record with known figures, and scratch folders. */
#pragma once

#include "analysis/store/export.h"

/* Nodes a and b are up, dead is down, master holds no data, and late joins before the second of two samples. */
Record *small_record(void);
Sample *sample_at(const Record *record, guint index);
/* The caller frees the text. */
char *exported(const Record *record, ExportTable table, ExportFormat format);

/* A test's .init and .fini: it runs in an empty folder of its own. */
void enter_scratch(void);
void leave_scratch(void);
void put_file(const char *path, const char *text);
bool file_holds(const char *path, const char *text);

#define assert_contains(text, part) cr_assert(strstr(text, part), "no \"%s\" in:\n%s", part, text)
