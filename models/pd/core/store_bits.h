/* A set of stores, as a bit for each in an array of words. */
#pragma once

#include "models/pd/core/pd_cluster.h"

enum { WORD_BITS = 64 };

static inline uint32_t bits_words(uint32_t stores)
{
    return (stores + WORD_BITS - 1) / WORD_BITS;
}

static inline void bits_add(uint64_t *words, NodeId store)
{
    words[store / WORD_BITS] |= UINT64_C(1) << store % WORD_BITS;
}

static inline void bits_set(uint64_t *words, NodeId store, bool on)
{
    uint64_t *word = &words[store / WORD_BITS];
    *word = (*word & ~(UINT64_C(1) << store % WORD_BITS)) | (uint64_t)on << store % WORD_BITS;
}

static inline void bits_flip(uint64_t *words, NodeId store)
{
    words[store / WORD_BITS] ^= UINT64_C(1) << store % WORD_BITS;
}

static inline bool bits_contain(const uint64_t *words, NodeId store)
{
    return words[store / WORD_BITS] >> store % WORD_BITS & 1;
}

/* The lowest store among `bits`, which are some of that word's. */
static inline NodeId bits_first(uint32_t word, uint64_t bits)
{
    return WORD_BITS * word + (uint32_t)__builtin_ctzll(bits);
}
