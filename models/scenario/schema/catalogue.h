/* Finds the row that a setting's name means, among the tables of all systems. */
#pragma once

#include "models/scenario/scenario.h"

/* Index settings may be written without it. */
#define INDEX_PREFIX "index."

typedef struct {
    const Setting *row; /* NULL: no system has it */
    const System *system;
    bool is_data;
    const char *key; /* as the row spells it */
    const char *affix;
} SettingMatch;

/* Walks the rows of every system. Start it zeroed but for `systems`. */
typedef struct {
    const System *const *systems;
    size_t table, next_row; /* the latter counts on through the table's `others` */
    const System *system;
    const Setting *row;
    bool is_data;
} RowWalk;

bool catalogue_next_row(RowWalk *walk);
/* About what one search costs, for budget_spend. */
enum { CATALOGUE_STEPS = 4000 };

bool system_has_row(const System *system, const Setting *row);

/* The rows of `own` come first, then the closest fit, then the table that `for_data` names. `own` may be NULL. */
SettingMatch catalogue_find(const System *const *systems, const System *own, const char *key, bool for_data,
                            Arena *arena);
bool catalogue_has_rows_below(const System *const *systems, const char *key);
/* The known name that `key` is likeliest to be a slip for, or NULL. */
const char *catalogue_suggest(const System *const *systems, const System *own, const char *key, Arena *arena);

/* The keys that `_cluster/settings` wraps its settings in. A later one overrules an earlier; 0 is no wrapper. */
enum { SETTING_LAYERS = 3 };
extern const char *const catalogue_layers[SETTING_LAYERS];
int catalogue_layer(const char *key);
