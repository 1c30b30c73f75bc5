#include "sim/util/huge_pages.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Below the least, clearing whole huge pages costs more than they save. The most keeps a wrong guess harmless. */
enum { LEAST_BYTES = 8 << 20, MOST_BYTES = 1 << 30 };

/* Whole pages, so that a block with a mapping of its own keeps it in one piece, and realloc can still move it. */
static void advise(char *start, size_t bytes)
{
    size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise(start - offset, offset + bytes, MADV_HUGEPAGE);
}

GArray *huge_pages_array_new(gboolean clear, guint item_bytes, size_t expected_items)
{
    size_t items = MIN(expected_items, MOST_BYTES / item_bytes);
    if (items * item_bytes < LEAST_BYTES)
        return g_array_new(FALSE, clear, item_bytes);
    GArray *array = g_array_sized_new(FALSE, clear, item_bytes, (guint)items);
    advise(array->data, malloc_usable_size(array->data));
    return array;
}
