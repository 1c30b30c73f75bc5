#include "analysis/studies/study.h"

#include <string.h>

const char *const rating_names[] = { "confirmed", "serves", "serves so far", "refuted", "no figure", "fails", NULL };
const char *const sparing_names[SPARINGS] = { "unloadable", "too_small", "too_dear", "no_better" };

void study_free(Study *study)
{
    if (study)
        arena_free(study->arena);
    g_free(study);
}

size_t study_find_metric(const Study *study, const char *key)
{
    for (size_t i = 0; i < study->metric_count; i++)
        if (strcmp(study->metrics[i].key, key) == 0)
            return i;
    return STUDY_NONE;
}

bool study_metric_repeats(const Study *study, size_t metric)
{
    return study->metrics[metric].tier && study->tier_count == 1;
}

const StudyValue *study_value(const Study *study, const StudyPoint *point, size_t key)
{
    return &study->keys[key].values[point->value_indices[key]];
}

const char *study_values_text(Arena *arena, const Study *study, const StudyPoint *point, size_t skipped_key)
{
    GString *text = arena_string(arena);
    for (size_t key = 0; key < study->key_count; key++)
        if (key != skipped_key)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", study_value(study, point, key)->text);
    return text->str;
}
