#include "sim/kernel/heap.h"

#include <glib.h>
#include <string.h>

void heap_clear(Heap *heap)
{
    g_free(heap->entries);
    g_free(heap->positions);
    *heap = (Heap){ 0 };
}

static void make_room(Heap *heap, uint32_t id)
{
    uint32_t room = 2 * id + 16;
    heap->entries = g_renew(HeapEntry, heap->entries, room);
    heap->positions = g_renew(uint32_t, heap->positions, room);
    memset(heap->positions + heap->room, 0, (room - heap->room) * sizeof *heap->positions);
    heap->room = room;
}

static void put(Heap *heap, uint32_t index, HeapEntry entry)
{
    heap->entries[index] = entry;
    heap->positions[entry.id] = index + 1;
}

/* Moves the hole up or down to where the entry belongs, and fills it. */
static void settle(Heap *heap, uint32_t hole, HeapEntry entry)
{
    const HeapEntry *entries = heap->entries;
    for (; hole > 0 && heap_precedes(&entry, &entries[(hole - 1) / 2]); hole = (hole - 1) / 2)
        put(heap, hole, entries[(hole - 1) / 2]);
    for (uint32_t child = 2 * hole + 1; child < heap->count; child = 2 * hole + 1) {
        child += child + 1 < heap->count && heap_precedes(&entries[child + 1], &entries[child]);
        if (!heap_precedes(&entries[child], &entry))
            break;
        put(heap, hole, entries[child]);
        hole = child;
    }
    put(heap, hole, entry);
}

void heap_set(Heap *heap, HeapEntry entry)
{
    if (entry.id >= heap->room)
        make_room(heap, entry.id);
    uint32_t position = heap->positions[entry.id];
    settle(heap, position ? position - 1 : heap->count++, entry);
}

void heap_remove(Heap *heap, uint32_t id)
{
    if (!heap_find(heap, id))
        return;
    uint32_t hole = heap->positions[id] - 1;
    heap->positions[id] = 0;
    if (hole != --heap->count)
        settle(heap, hole, heap->entries[heap->count]);
}
