/* Values out of a parsed reply, in the spellings that servers and converters give them. Any `json` may be NULL. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "sim/util/json.h"

/* No server counts past 64 bits. */
#define MOST_AMOUNT 0x1p64

/* The value at a path of keys such as "fs/total", or NULL. */
json_t *json_at(const json_t *json, const char *path);
const char *json_text_at(const json_t *json, const char *path);
/* Whether the text there is `word`, in any letter case. */
bool json_is_word_at(const json_t *json, const char *path, const char *word);
/* True, or the text "true". */
bool json_true_at(const json_t *json, const char *path);

/* A number, quoted or not; otherwise NAN. */
double json_any_number(const json_t *value);
double json_number_at(const json_t *json, const char *path);
/* A whole number above 0; otherwise 0. */
uint64_t json_id_at(const json_t *json, const char *path);

/* The first of `paths`, which end with NULL, that holds something other than a number or null; NULL if none does. */
const char *json_find_non_number(const json_t *json, const char *const *paths);
/* The same for numbers from 0 to MOST_AMOUNT. */
const char *json_find_non_amount(const json_t *json, const char *const *paths);
#define NOT_AN_AMOUNT "is not a number from 0 to 2^64"
