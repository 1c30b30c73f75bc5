/* A binary min-heap of small integer ids that can find, re-key and remove any of them. All zeros is an empty heap. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t key;
    uint64_t tie; /* orders equal keys */
    uint32_t id;
} HeapEntry;

typedef struct {
    HeapEntry *entries;  /* entries[0] is the least */
    uint32_t *positions; /* by id: its index in entries plus 1, or 0 if absent */
    uint32_t count;
    uint32_t room;
} Heap;

static inline bool heap_precedes(const HeapEntry *a, const HeapEntry *b)
{
    /* Without a branch, as which child is the lesser cannot be predicted. */
    return (a->key < b->key) | ((a->key == b->key) & (a->tie < b->tie));
}

void heap_clear(Heap *heap);
/* Adds the entry, in place of any with the same id. */
void heap_set(Heap *heap, HeapEntry entry);
/* Does nothing if the id is absent. */
void heap_remove(Heap *heap, uint32_t id);

/* NULL if the id is absent. Valid until the heap changes. */
static inline const HeapEntry *heap_find(const Heap *heap, uint32_t id)
{
    return id < heap->room && heap->positions[id] ? &heap->entries[heap->positions[id] - 1] : NULL;
}
