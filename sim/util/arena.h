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
char *arena_text(Arena *arena, const char *text); /* NULL gives NULL */
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size);
/* A copy of valid UTF-8 without the spaces at its ends. */
char *arena_trimmed(Arena *arena, const char *text, size_t length);

/* Returns `thing`, which is destroyed with the arena, the latest first. It may be NULL, and has no size here. */
void *arena_own(Arena *arena, void *thing, GDestroyNotify destroy);
/* Empty containers that are owned so. They do not own what is put into them. */
GArray *arena_array(Arena *arena, guint item_size); /* new items are zeroed */
GPtrArray *arena_list(Arena *arena);
GHashTable *arena_table(Arena *arena); /* by text */
GString *arena_string(Arena *arena);
