/* A remedy is a few changes, and a change is events to add to the scenario. All of it lives in the search's arena. */
#pragma once

#include "models/cluster/witness.h"
#include "sim/util/json.h"

typedef enum { CHANGE_MOVES, CHANGE_SETTING, CHANGE_NODES, CHANGE_KINDS } ChangeKind;

/* As --allow has them. Ends with NULL. */
extern const char *const change_kind_names[];

typedef struct Offer Offer;

typedef struct {
    const Offer *offer;
    GPtrArray *texts;
    json_t *events;
    json_t *undoing;    /* the actions that put a temporary setting back; or NULL */
    GArray *moves;      /* ManualMove; or NULL */
    const char *risk;   /* a sentence on what it may cost later; or NULL */
    bool is_concession; /* the system then accepts a less even cluster */
    uint32_t amount;    /* of nodes or moves */
    uint32_t degree;    /* its place in the offer */
} Change;

/* One thing that can be changed, by several degrees. A remedy has at most one of them. */
struct Offer {
    ChangeKind kind;
    const char *subject; /* the same for offers that exclude each other */
    GPtrArray *changes;  /* Change, the mildest first */
};

typedef struct {
    const Change *const *changes;
    size_t count;
    bool puts_back; /* its temporary settings */
} Remedy;

Offer *offer_new(Arena *arena, ChangeKind kind, const char *subject);
/* Adds the next degree, without texts or events. */
Change *offer_add(Offer *offer, Arena *arena);
/* Takes `arguments`. */
void change_add_event(Change *change, SimTime at_ns, EventKind kind, json_t *arguments);

/* In place of any change of the same subject. */
Remedy remedy_with(Remedy remedy, const Change *change, Arena *arena);
Remedy remedy_without(Remedy remedy, size_t position, Arena *arena);
/* The nodes, the moves or the settings that it has. */
uint32_t remedy_amount(Remedy remedy, ChangeKind kind);
uint32_t remedy_temporary_settings(Remedy remedy);
bool remedy_concedes(Remedy remedy);
/* --set values that add its events to `scenario`, ending with NULL. */
const char *const *remedy_overrides(Remedy remedy, const Scenario *scenario, Arena *arena);
