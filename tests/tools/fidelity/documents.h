/* Indices of log-like documents: a time, two keywords, a number, 30 words of text, and random bytes to fill them up. */
#pragma once

#include "tests/tools/fidelity/commands.h"

/* `settings` are further members of the index's settings, each after a comma. */
void documents_create_index(const char *index, int shards, int replicas, const char *settings);
/* Each has about `bytes`, and an id that the server chooses. */
void documents_add(const char *index, int count, int bytes);
/* Commits the index, and returns the primaries' bytes on disk for each document. */
double documents_flush(const char *index);

/* A thread that adds documents at a steady rate. */
typedef struct Writer Writer;
Writer *writer_start(const char *index, int documents_s, int bytes);
/* Frees it, and returns the documents a second that it achieved. */
double writer_stop(Writer *writer);
