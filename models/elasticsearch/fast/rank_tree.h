/* A tournament tree: finds the lowest of some ranks, and then the next lowest, while a few of them change. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define NO_RANK UINT64_MAX

typedef struct {
    uint64_t *slots; /* slot i holds the lower of 2i and 2i + 1; the ranks themselves start at `leaves` */
    uint32_t leaves;
} RankTree;

/* It needs twice as many slots. */
static inline uint32_t rank_tree_leaves_for(uint32_t count)
{
    return count < 2 ? 1 : 1U << g_bit_storage(count - 1);
}

/* The first `count` leaves have been written. */
static inline void rank_tree_build(RankTree tree, size_t count)
{
    for (size_t first = tree.leaves; first > 1; first /= 2) {
        if (count % 2 == 1)
            tree.slots[first + count++] = NO_RANK;
        count /= 2;
        for (size_t slot = first / 2; slot < first / 2 + count; slot++)
            tree.slots[slot] = MIN(tree.slots[2 * slot], tree.slots[2 * slot + 1]);
    }
}

static inline void rank_tree_set(RankTree tree, uint32_t leaf, uint64_t rank)
{
    size_t slot = tree.leaves + leaf;
    for (; slot > 1; slot /= 2) {
        tree.slots[slot] = rank;
        rank = MIN(rank, tree.slots[slot ^ 1]);
    }
    tree.slots[slot] = rank;
}

/* The part of the tree under one slot. */
typedef struct {
    uint32_t slot, leaves;
} Subtree;

static inline uint32_t subtree_first_leaf(RankTree tree, Subtree part)
{
    return part.slot * part.leaves - tree.leaves;
}

/* Returns the first leaf with the subtree's lowest rank, and pushes the rest of it on a stack, nearest last. */
static inline uint32_t subtree_descend(RankTree tree, Subtree part, Subtree *stack, uint32_t *count)
{
    uint64_t rank = tree.slots[part.slot];
    while (part.leaves > 1) {
        part = (Subtree){ 2 * part.slot + (tree.slots[2 * (size_t)part.slot] != rank), part.leaves / 2 };
        stack[(*count)++] = (Subtree){ part.slot ^ 1, part.leaves };
    }
    return part.slot - tree.leaves;
}
