/* Gives a Tree's values their types. A map is read by a table of fields: a key, a reader and where its result goes. */
#pragma once

#include "models/scenario/settings.h"
#include "sim/util/units.h"

typedef struct Loader Loader;

/* It keeps sums finite. */
#define INPUT_LARGEST 1e19

/* Inclusive. A `most` of 0 is INPUT_LARGEST. */
typedef struct {
    double least, most;
    bool above_least;
} Range;

/* One value on its way in. */
typedef struct {
    const Tree *tree;
    const char *key; /* starts its messages; NULL at the top */
    Range range;
    UnitsDialect dialect;
    Arena *arena;
    Loader *loader; /* the readers in this header do without one */
    GError **error;
} Input;

Input input_item(Input input, size_t index);
/* The tree is NULL if the map has no such key. */
Input input_get(Input input, const char *key);
/* Points at a map's key, not at its value. */
Input input_key(Input input, size_t index);

bool input_fail(Input input, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "expected WHAT, not a list" */
bool input_fail_form(Input input, const char *what);
/* "unknown NOUN "x"", then the closest of `known`, or the first few of them. */
bool input_fail_unknown(Input input, const char *noun, const char *typed, const GPtrArray *known);

/* Fails once loading has cost more than its limits allow. Passes if `input` has no loader. */
bool budget_check(Input input);

/* Null passes as an empty list or map. */
bool input_is_list(Input input);
bool input_is_map(Input input);
/* Refuses a list of numbers whose commas may mark decimals, as in [1,5gb] and [1,5, 2,5]. */
bool input_check_commas(Input list);
/* Refuses a;b where a list may stand, unless it is in quotes. */
bool input_check_semicolons(Input input);
/* Fails if an earlier key differs from this one only in letter case. */
bool input_check_key_once(Input map, size_t index);
/* Letter case is ignored. `choices` ends with NULL. */
bool input_choose(Input input, const char *const *choices, int *index);

/* A reader stores its result at `target`, whose type is named beside it. */
typedef bool Reader(Input input, void *target);

Reader read_text;           /* const char * */
Reader read_name;           /* const char *: neither empty nor overlong */
Reader read_names;          /* Words, from one name or a list of at least one */
Reader read_words;          /* Words, from a list or from text with commas */
Reader read_flag;           /* bool */
Reader read_id;             /* uint64_t, above 0 */
Reader read_count;          /* int or uint32_t */
Reader read_number;         /* double */
Reader read_bytes;          /* double */
Reader read_rate;           /* double */
Reader read_time;           /* SimTime; the range is in seconds */
Reader read_share_or_bytes; /* ShareOrBytes */
Reader read_share_or_rate;  /* ShareOrBytes */

/* Copies the array, but not its texts. */
Words words_of(Arena *arena, const GPtrArray *texts);
/* What read_flag takes: false and true in turn, and then NULL. */
extern const char *const flag_words[];
/* NULL if the setting's row says how it is read. */
Reader *setting_reader(SettingKind kind);

/* Reads a list into a new array. */
bool read_list(Input input, Reader *read_item, size_t item_size, void **items);

typedef struct Shape Shape;

/* A table ends with a row that has no key. Rows are read in the table's order, whatever the file's. */
typedef struct {
    const char *key;
    Reader *read; /* NULL: the key is allowed, and read elsewhere */
    size_t offset;
    Range range;
    bool required;
    const Shape *shape; /* for the schema; not needed if `read` is one of the readers above */
    const char *help;
    UnitsDialect dialect;
} Field;

bool read_fields(Input input, const Field *fields, void *target);

/* For a map whose keys come from several tables: check it against all, then read each. `tables` ends with NULL. */
bool input_check_keys(Input input, const Field *const *tables);
bool read_known_fields(Input input, const Field *fields, void *target);
