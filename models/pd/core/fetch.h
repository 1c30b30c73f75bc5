/* Asks for a struct that will be read soon. Large clusters wait for memory more than they compute. */
#pragma once

#include <stddef.h>

#define FETCH_AHEAD(item) fetch_bytes(item, sizeof *(item))

static inline void fetch_bytes(const void *start, size_t size)
{
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
    __builtin_prefetch((const char *)start + size - 1);
}
