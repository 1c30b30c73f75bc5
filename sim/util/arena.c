#include "sim/util/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

enum { BLOCK_BYTES = 64 * 1024 };

struct Arena {
    GPtrArray *blocks;
    GStringChunk *texts;
    char *block; /* filled from its end */
    size_t left_bytes, size_bytes;
};

Arena *arena_new(void)
{
    Arena *arena = g_new0(Arena, 1);
    arena->blocks = g_ptr_array_new_with_free_func(g_free);
    arena->texts = g_string_chunk_new(BLOCK_BYTES);
    return arena;
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    g_ptr_array_unref(arena->blocks);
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
    void *block = g_malloc0(bytes);
    g_ptr_array_add(arena->blocks, block);
    return block;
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
        arena->block = add_block(arena, BLOCK_BYTES);
        arena->left_bytes = BLOCK_BYTES;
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
    return add_text(arena, text, strlen(text));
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
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_text(arena, text);
}
