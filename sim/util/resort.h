/* A stable sort for a list of ids or small items that has changed little since it was last in order. */
#pragma once

#include <glib.h>
#include <string.h>

enum { RESORT_LARGEST_ITEM = 48, RESORT_SHIFTS_PER_ITEM = 4 };

/* Inserts while that is cheap, and leaves a list that is far from its order to GLib. Inlined, so that `compare` is. */
__attribute__((always_inline)) static inline void resort(GArray *list, size_t item_size, GCompareDataFunc compare,
                                                         void *context)
{
    g_assert(item_size <= RESORT_LARGEST_ITEM);
    char *items = list->data;
    size_t shifts = 0;
    for (size_t next = 1; next < list->len; next++) {
        char *place = items + next * item_size;
        if (compare(place - item_size, place, context) <= 0)
            continue;
        if (shifts > (size_t)RESORT_SHIFTS_PER_ITEM * list->len) {
            g_array_sort_with_data(list, compare, context);
            return;
        }
        _Alignas(max_align_t) char item[RESORT_LARGEST_ITEM];
        memcpy(item, place, item_size);
        do {
            memcpy(place, place - item_size, item_size);
            place -= item_size;
            shifts++;
        } while (place > items && compare(place - item_size, item, context) > 0);
        memcpy(place, item, item_size);
    }
}
