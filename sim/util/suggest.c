#include "sim/util/suggest.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MOST_SLIPS = 3, LETTERS_PER_SLIP = 3 };

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Letters added, dropped, changed or swapped with a neighbour (optimal string alignment). Case is free. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t width = b_length + 1;
    g_autofree size_t *rows = g_new0(size_t, 3 * width);
    for (size_t j = 0; j < width; j++)
        rows[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows + i % 3 * width;
        const size_t *above = rows + (i + 2) % 3 * width;
        const size_t *two_above = rows + (i + 1) % 3 * width;
        row[0] = i;
        for (size_t j = 1; j < width; j++) {
            size_t changed = above[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
            row[j] = MIN(changed, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3 * width + b_length];
}

Suggestion suggestion_start(const char *typed)
{
    return (Suggestion){ .typed = typed, .distance = SIZE_MAX };
}

void suggestion_offer(Suggestion *suggestion, const char *known)
{
    size_t typed_length = strlen(suggestion->typed);
    size_t known_length = strlen(known);
    size_t longer = MAX(typed_length, known_length);
    size_t allowed = MIN((size_t)MOST_SLIPS, (longer + 1) / LETTERS_PER_SLIP);
    if (longer - MIN(typed_length, known_length) > allowed)
        return;
    size_t distance = edit_distance(suggestion->typed, typed_length, known, known_length);
    if (distance <= allowed && distance < suggestion->distance) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}
