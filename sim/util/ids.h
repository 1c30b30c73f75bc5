/* Lists of small integer ids, and pools whose slots are used again. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

static inline GArray *ids_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

static inline uint32_t ids_at(const GArray *ids, uint32_t position)
{
    return g_array_index(ids, uint32_t, position);
}

static inline void ids_add(GArray *ids, uint32_t id)
{
    g_array_append_val(ids, id);
}

/* Makes room for `room` items in all, which can then be added without a call. */
static inline void array_reserve(GArray *array, uint32_t room)
{
    uint32_t count = array->len;
    g_array_set_size(array, MAX(room, count))->len = count;
}

static inline void ids_add_reserved(GArray *ids, uint32_t id)
{
    g_array_index(ids, uint32_t, ids->len++) = id;
}

/* The id's position, or the list's length. */
static inline uint32_t ids_find(const GArray *ids, uint32_t id)
{
    uint32_t position = 0;
    while (position < ids->len && ids_at(ids, position) != id)
        position++;
    return position;
}

static inline bool ids_contain(const GArray *ids, uint32_t id)
{
    return ids_find(ids, id) < ids->len;
}

/* The id is in the list. The last one takes its place. */
static inline void ids_remove(GArray *ids, uint32_t id)
{
    g_array_remove_index_fast(ids, ids_find(ids, id));
}

/* A slot of `pool` that is on the free list, or else a new one. */
static inline uint32_t ids_take_slot(GArray *pool, GArray *free_slots)
{
    if (free_slots->len == 0)
        return g_array_set_size(pool, pool->len + 1)->len - 1;
    uint32_t slot = ids_at(free_slots, free_slots->len - 1);
    free_slots->len--;
    return slot;
}

/* For comparators: -1, 0 or 1. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

static inline int ids_compare(const void *a, const void *b)
{
    return ORDER_OF(*(const uint32_t *)a, *(const uint32_t *)b);
}
