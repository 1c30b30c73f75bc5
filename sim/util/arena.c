#include "sim/util/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

#include "sim/util/texts.h"

/* Blocks grow with the arena, since a small run makes several arenas and would spend its time zeroing them. */
enum { FIRST_BLOCK_BYTES = 2048, BLOCK_BYTES = 64 * 1024 };

typedef struct {
    void *thing;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    GArray *owned;
    GStringChunk *texts;
    char *block; /* filled from its end */
    size_t left_bytes, size_bytes;
};

Arena *arena_new(void)
{
    Arena *arena = g_new0(Arena, 1);
    arena->owned = g_array_new(FALSE, FALSE, sizeof(Owned));
    arena->texts = g_string_chunk_new(BLOCK_BYTES);
    return arena;
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    const Owned *owned = (const Owned *)arena->owned->data;
    for (guint i = arena->owned->len; i-- > 0;)
        owned[i].destroy(owned[i].thing);
    g_array_unref(arena->owned);
    g_string_chunk_free(arena->texts);
    g_free(arena);
}

size_t arena_size_bytes(const Arena *arena)
{
    return arena->size_bytes;
}

static void *add_block(Arena *arena, size_t bytes)
{
    arena->size_bytes += bytes;
    return arena_own(arena, g_malloc0(bytes), g_free);
}

void *arena_alloc(Arena *arena, size_t count, size_t item_size)
{
    g_assert(item_size > 0 && count < SIZE_MAX / 2 / item_size);
    /* A type's alignment divides its size, so most items need less than the widest. */
    size_t alignment = item_size % alignof(max_align_t) == 0 ? alignof(max_align_t) : alignof(max_align_t) / 2;
    size_t bytes = MAX(count, 1) * item_size;
    if (bytes > BLOCK_BYTES / 8)
        return add_block(arena, bytes);
    if (bytes > arena->left_bytes) {
        arena->left_bytes = CLAMP(arena->size_bytes + bytes, FIRST_BLOCK_BYTES, BLOCK_BYTES);
        arena->block = add_block(arena, arena->left_bytes);
    }
    arena->left_bytes = (arena->left_bytes - bytes) / alignment * alignment;
    return arena->block + arena->left_bytes;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = arena_alloc(arena, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

static char *add_text(Arena *arena, const char *text, size_t length)
{
    /* A chunk would take the next power of two. */
    if (length > BLOCK_BYTES / 8)
        return memcpy(add_block(arena, length + 1), text, length);
    arena->size_bytes += length + 1;
    return g_string_chunk_insert_len(arena->texts, text, (gssize)length);
}

char *arena_text(Arena *arena, const char *text)
{
    return text ? add_text(arena, text, strlen(text)) : NULL;
}

char *arena_trimmed(Arena *arena, const char *text, size_t length)
{
    const char *end = text + length;
    while (text < end && g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    while (text < end && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return add_text(arena, text, (size_t)(end - text));
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    return arena_text(arena, text);
}

void *arena_own(Arena *arena, void *thing, GDestroyNotify destroy)
{
    g_array_append_vals(arena->owned, &(Owned){ thing, destroy }, thing != NULL);
    return thing;
}

GArray *arena_array(Arena *arena, guint item_size)
{
    return arena_own(arena, g_array_new(FALSE, TRUE, item_size), (GDestroyNotify)g_array_unref);
}

GPtrArray *arena_list(Arena *arena)
{
    return arena_own(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GHashTable *arena_table(Arena *arena)
{
    return arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

GString *arena_string(Arena *arena)
{
    return arena_own(arena, g_string_new(NULL), free_string);
}
