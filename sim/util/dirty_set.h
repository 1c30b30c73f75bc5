/* A set of small integer ids, which lists them in no particular order. */
#pragma once

#include "sim/util/ids.h"

typedef struct {
    GArray *ids;       /* has room for as many as `is_listed` is long, so that adding one takes no call */
    GArray *is_listed; /* bool, by id; false past its end */
} DirtySet;

static inline DirtySet dirty_set_new(void)
{
    return (DirtySet){ ids_new(), g_array_new(FALSE, TRUE, sizeof(bool)) };
}

static inline void dirty_set_free(DirtySet set)
{
    g_array_unref(set.ids);
    g_array_unref(set.is_listed);
}

static inline bool dirty_set_has(const DirtySet *set, uint32_t id)
{
    return id < set->is_listed->len && g_array_index(set->is_listed, bool, id);
}

static inline void dirty_set_grow(const DirtySet *set, uint32_t room)
{
    uint32_t count = set->ids->len;
    g_array_set_size(set->is_listed, room);
    g_array_set_size(set->ids, room)->len = count;
}

static inline void dirty_set_add(const DirtySet *set, uint32_t id)
{
    if (G_UNLIKELY(id >= set->is_listed->len))
        dirty_set_grow(set, id + id / 8 + 16);
    if (g_array_index(set->is_listed, bool, id))
        return;
    g_array_index(set->is_listed, bool, id) = true;
    g_array_index(set->ids, uint32_t, set->ids->len++) = id;
}

static inline void dirty_set_add_all(const DirtySet *set, const GArray *ids)
{
    for (uint32_t i = 0; i < ids->len; i++)
        dirty_set_add(set, ids_at(ids, i));
}

static inline DirtySet dirty_set_copy(const DirtySet *original)
{
    DirtySet set = dirty_set_new();
    dirty_set_add_all(&set, original->ids);
    return set;
}

/* The last id takes its position. */
static inline void dirty_set_remove_at(const DirtySet *set, uint32_t position)
{
    g_array_index(set->is_listed, bool, ids_at(set->ids, position)) = false;
    g_array_index(set->ids, uint32_t, position) = ids_at(set->ids, set->ids->len - 1);
    set->ids->len--;
}

/* Whether the id was in the set. It stays in `ids`, so the set must be emptied before another is added. */
static inline bool dirty_set_strike(const DirtySet *set, uint32_t id)
{
    if (!dirty_set_has(set, id))
        return false;
    g_array_index(set->is_listed, bool, id) = false;
    return true;
}

static inline void dirty_set_empty(const DirtySet *set)
{
    for (uint32_t i = 0; i < set->ids->len; i++)
        g_array_index(set->is_listed, bool, ids_at(set->ids, i)) = false;
    set->ids->len = 0;
}
