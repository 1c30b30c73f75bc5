/* A system's settings, each declared once as a row of a table.
 *
 * Loading a scenario checks and parses every value against its row. A policy then applies the parsed values to its
 * own struct, at the rows' offsets; that cannot fail, and what it stores is borrowed from the scenario.
 */
#pragma once

#include "models/scenario/yaml/tree.h"
#include "sim/kernel/clock.h"
#include "sim/util/arena.h"
#include "sim/util/units.h"

typedef enum {
    SETTING_BOOL,           /* bool */
    SETTING_COUNT,          /* int */
    SETTING_NUMBER,         /* double */
    SETTING_BYTES,          /* double */
    SETTING_RATE,           /* double, bytes a second */
    SETTING_TIME,           /* SimTime */
    SETTING_CHOICE,         /* int: the index in `choices`; letter case is ignored */
    SETTING_TEXT,           /* const char * */
    SETTING_WORDS,          /* Words, from a list or from text with commas */
    SETTING_SHARE_OR_BYTES, /* ShareOrBytes: "85%", "0.85" or "200gb" */
    SETTING_CUSTOM,         /* const void *, made by the row's `parse` */
    SETTING_UNMODELLED,     /* real, but without effect here: any value is accepted, with a note */
} SettingKind;

/* What a row without a fallback holds until it is set. Doubles are NAN, and pointers NULL. */
#define SETTING_UNSET INT32_MIN

typedef struct {
    const char *const *items;
    size_t count;
} Words;

/* With commas between them. The caller frees it. */
char *words_joined(Words words);

typedef struct {
    bool is_share;
    double value;
} ShareOrBytes;

typedef enum { SETTING_CLUSTER_WIDE, SETTING_ALSO_PER_NODE, SETTING_ONLY_PER_NODE } SettingReach;

typedef struct {
    /* One `*` stands for any text. Such a row's field is a SettingFamily, whatever its kind. */
    const char *key;
    SettingKind kind;
    size_t offset;
    const char *fallback;
    /* Inclusive, in the field's unit (seconds for a time). A `most` of 0 sets no upper bound. */
    double least, most;
    bool above_least;           /* `least` itself is refused */
    const char *const *choices; /* ends with NULL */
    bool (*parse)(const Tree *value, Arena *arena, const void **parsed, GError **error);
    unsigned profiles;    /* a mask of the profiles that have the row; 0: all. Rows with other masks may share a key */
    unsigned since_minor; /* the first minor version that has it, for a row of one profile */
    SettingReach reach;
    bool fixed;                   /* the real system refuses to change it while running */
    bool is_pace;                 /* its values share one placement at time 0, but for a count of 0, which means off */
    const char *if_label_unknown; /* for words that are labels: what follows if no node ever has one of them */
    /* Optional: the one value that a map, as the system prints it, comes to; or else the map itself. */
    const Tree *(*simplify)(const Tree *map);
    /* The model has no field for it, and behaves as under `fallback`, or under any of `choices`. Another value would
     * change a result, so it is refused with `help`. */
    bool pinned;
    const char *help;
} Setting;

typedef struct SettingTable {
    const Setting *rows;
    size_t count;
    const struct SettingTable *others; /* the rows that have no field: pinned or unmodelled; may be NULL */
} SettingTable;

#define PINNED(name, type, value, why)                                                                                 \
    {                                                                                                                  \
        .key = (name), .kind = SETTING_##type, .fallback = (value), .least = -1, .pinned = true, .help = (why)         \
    }
#define UNMODELLED(name)                                                                                               \
    {                                                                                                                  \
        .key = (name), .kind = SETTING_UNMODELLED                                                                      \
    }

typedef struct {
    const Setting *row;
    const char *key;
    const char *affix; /* what the row's `*` stood for */
    SourceLocation location;
    bool is_reset; /* written as null, or not written: the union holds the fallback */
    union {
        bool flag;
        int count;
        double number;
        SimTime time_ns;
        const char *text;
        Words words;
        ShareOrBytes share_or_bytes;
        const void *custom;
    };
} SettingValue;

/* Holds only what has an effect under the scenario's system. */
typedef struct {
    const SettingValue *items;
    size_t count;
} SettingList;

/* The values of a row with a `*`, in the order they were first set. A reset, or no words, removes one. */
typedef struct {
    const SettingValue **items;
    size_t count;
} SettingFamily;

/* `target` starts zeroed. */
void settings_apply(SettingList values, void *target);
/* Leaves families out, so that `target` may be a shallow copy of a struct that has some. */
void settings_apply_plain(SettingList values, void *target);
/* Frees the families of a struct that values of `table` were applied to. */
void settings_clear(SettingTable table, void *target);
/* For values of one row, whose kind is neither words nor custom. `b` names the row. */
bool setting_values_equal(const SettingValue *a, const SettingValue *b);
/* As it would be typed, for a kind that has no unit and is not custom. The caller frees it. */
char *setting_plain_text(const SettingValue *value);
/* The last value for `key`, or NULL. */
const SettingValue *settings_find(SettingList values, const char *key);
/* `first` without the keys that `second` has, and then `second`. */
SettingList settings_joined(Arena *arena, SettingList first, SettingList second);
/* Those under "model." are the model's own parameters: no real system reads them. */
bool setting_is_of_model(const char *name);
/* How the units of its values are read. `name` is a setting's full name. */
UnitsDialect setting_dialect(const char *name);
