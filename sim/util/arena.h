/* Memory that is freed all at once. Everything that a Scenario points to lives in its arena. */
#pragma once

#include <glib.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* What has been handed out so far. */
size_t arena_size_bytes(const Arena *arena);

/* Zeroed. */
void *arena_alloc(Arena *arena, size_t count, size_t item_size);
char *arena_text(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size);
/* A copy of valid UTF-8 without the spaces at its ends. */
char *arena_trimmed(Arena *arena, const char *text, size_t length);
