/* Counts what _cat/shards lists without reading its rows, so that a table past the limit is refused at once. */
#include <string.h>

#include "models/import/elastic.h"

enum { HEAD_BYTES = 1 << 16, MOST_GAP_BYTES = 32 };

/* How this table marks a primary, or NULL. */
static const char *find_mark(const Dump *dump)
{
    static const char *const marks[] = { "\"p\"", " p ", "\tp\t", ",p,", ";p;", "|p|" };
    Dump head = { .text = dump->text, .length = MIN(dump->length, HEAD_BYTES) };
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (dump_find(&head, head.text, marks[i]))
            return marks[i];
    return NULL;
}

/* Each index has one primary of shard 0. By default the shard's number comes just before the mark. */
static bool follows_zero(const Dump *dump, const char *at)
{
    const char *first = at - MIN(at - dump->text, MOST_GAP_BYTES);
    while (at > first && !g_ascii_isdigit(*at))
        at--;
    return at > first && *at == '0' && strchr(" \t\":,;|", at[-1]);
}

PlacedCounts elastic_census(const Dump *dump, size_t rows)
{
    PlacedCounts counts = { .copies = (double)rows };
    const char *mark = find_mark(dump);
    for (const char *at = dump->text; mark && picture_can_place(counts) && (at = dump_find(dump, at, mark)); at++) {
        counts.shards++;
        counts.data_sets += follows_zero(dump, at);
    }
    return counts;
}
