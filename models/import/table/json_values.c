#include "models/import/table/json_values.h"

#include <math.h>
#include <string.h>

#include "sim/util/units.h"

json_t *json_at(const json_t *json, const char *path)
{
    size_t length = strcspn(path, "/");
    json_t *value = json_object_getn(json, path, length);
    return value && path[length] ? json_at(value, path + length + 1) : value;
}

const char *json_text_at(const json_t *json, const char *path)
{
    return json_string_value(json_at(json, path));
}

bool json_is_word_at(const json_t *json, const char *path, const char *word)
{
    const char *text = json_text_at(json, path);
    if (!text)
        return false;
    text += strspn(text, " ");
    size_t length = strlen(word);
    return g_ascii_strncasecmp(text, word, length) == 0 && !text[length + strspn(text + length, " ")];
}

bool json_true_at(const json_t *json, const char *path)
{
    return json_is_true(json_at(json, path)) || json_is_word_at(json, path, "true");
}

double json_any_number(const json_t *value)
{
    double number = NAN;
    if (json_is_string(value))
        units_parse_number(json_string_value(value), &number, NULL);
    return json_is_number(value) ? json_number_value(value) : number;
}

double json_number_at(const json_t *json, const char *path)
{
    return json_any_number(json_at(json, path));
}

uint64_t json_id_at(const json_t *json, const char *path)
{
    const json_t *value = json_at(json, path);
    if (json_is_integer(value))
        return (uint64_t)MAX(json_integer_value(value), 0);
    double number = json_any_number(value);
    return number >= 1 && number < 0x1p53 && number == floor(number) ? (uint64_t)number : 0;
}

static const char *find_outside(const json_t *json, const char *const *paths, double least, double most)
{
    for (; *paths; paths++) {
        const json_t *value = json_at(json, *paths);
        double number = json_any_number(value);
        if (value && !json_is_null(value) && !(number >= least && number <= most))
            break;
    }
    return *paths;
}

const char *json_find_non_number(const json_t *json, const char *const *paths)
{
    return find_outside(json, paths, -INFINITY, INFINITY);
}

const char *json_find_non_amount(const json_t *json, const char *const *paths)
{
    return find_outside(json, paths, 0, MOST_AMOUNT);
}
