/* What a cell of a table looks like. */
#pragma once

#include <stdbool.h>

typedef enum {
    CELL_WORD,
    CELL_TEXT, /* may have spaces */
    CELL_COUNT,
    CELL_NUMBER,
    CELL_SIZE,
    CELL_ADDRESS,
    CELL_ID,
    CELL_PRIREP,
    CELL_STATE,
    CELL_HEALTH,
    CELL_STATUS,
    CELL_STAR,
} CellKind;

bool cell_looks_like(CellKind kind, const char *word);
/* Meant as a count or a size, but not one: "1,5gb", "-3", "NaN". */
bool cell_is_odd_figure(const char *word);
/* "10:30" or "10:30:59". */
bool cell_is_clock(const char *word);
/* `words` has spaces between. Letter case is ignored. */
bool cell_is_one_of(const char *words, const char *word);
