/* A set of small integer ids, which lists them in no particular order. */
#pragma once

#include "sim/util/ids.h"

typedef struct {
    GArray *ids;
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

static inline void dirty_set_add(const DirtySet *set, uint32_t id)
{
    if (G_UNLIKELY(id >= set->is_listed->len))
        g_array_set_size(set->is_listed, id + id / 8 + 16);
    if (g_array_index(set->is_listed, bool, id))
        return;
    g_array_index(set->is_listed, bool, id) = true;
    ids_add(set->ids, id);
}

static inline void dirty_set_add_all(const DirtySet *set, const GArray *ids)
{
    for (uint32_t i = 0; i < ids->len; i++)
        dirty_set_add(set, ids_at(ids, i));
}

/* The last id takes its position. */
static inline void dirty_set_remove_at(const DirtySet *set, uint32_t position)
{
    g_array_index(set->is_listed, bool, ids_at(set->ids, position)) = false;
    g_array_index(set->ids, uint32_t, position) = ids_at(set->ids, set->ids->len - 1);
    set->ids->len--;
}

static inline void dirty_set_empty(const DirtySet *set)
{
    while (set->ids->len > 0)
        dirty_set_remove_at(set, set->ids->len - 1);
}
