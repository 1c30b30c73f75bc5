#include "models/scenario/timeseries/series_name.h"

#include <stdbool.h>
#include <string.h>

#include "sim/util/each.h"

static void append_word(GString *text, const char *word)
{
    if (*word && text->len)
        g_string_append_c(text, ' ');
    g_string_append(text, word);
}

static void set_aside(SeriesName *name, const Tag *tag)
{
    append_word(name->other_tags, tag->key);
    g_string_append(g_string_append_c(name->other_tags, '='), tag->value);
}

/* `chosen` has a tag for each role. */
static void offer(SeriesName *name, const Tag **chosen, const Tag *tag)
{
    /* PD's regions have numbers; one with a name is a cloud's. */
    bool is_cloud_region = tag->role == COLUMN_SHARD && g_ascii_strcasecmp(tag->key, "region") == 0 &&
                           !g_ascii_isdigit(*tag->value) && !strchr(tag->value, '/');
    const Tag *rival = chosen[tag->role];
    if (tag->role == COLUMN_TAG || is_cloud_region || (rival && rival->rank <= tag->rank)) {
        set_aside(name, tag);
        return;
    }
    if (rival)
        set_aside(name, rival);
    chosen[tag->role] = tag;
}

static const char *value_of(const Tag *tag)
{
    return tag ? tag->value : "";
}

/* A shard may be written in full, as logs/3, or by a data frame as 3.0. */
static void append_shard(GString *label, const char *shard)
{
    g_string_append(label, *shard && !strchr(shard, '/') ? "/" : "");
    g_string_append(label, shard);
    if (g_str_has_suffix(shard, ".0"))
        g_string_truncate(label, label->len - strlen(".0"));
}

static bool says_nothing(const char *word)
{
    return !*word || g_ascii_strcasecmp(word, "value") == 0;
}

void series_name_fill(SeriesName *name, const GArray *tags, const Title *title)
{
    const Tag *chosen[COLUMN_ROLES] = { NULL };
    g_string_truncate(name->label, 0);
    g_string_truncate(name->other_tags, 0);
    EACH_ITEM (tags, const Tag, tag)
        offer(name, chosen, tag);
    for (size_t i = 0; i < title->tag_count; i++)
        offer(name, chosen, &title->tags[i]);

    append_word(name->label, value_of(chosen[COLUMN_SUBJECT]));
    append_shard(name->label, value_of(chosen[COLUMN_SHARD]));
    name->subject_length = name->label->len;
    name->measurement = NULL;
    const char *metric = value_of(chosen[COLUMN_METRIC]);
    const Tag *measurement = chosen[COLUMN_MEASUREMENT];
    if (measurement && says_nothing(metric) && says_nothing(title->name))
        metric = measurement->value;
    else if (measurement && chosen[COLUMN_SUBJECT])
        set_aside(name, measurement);
    else if (measurement)
        name->measurement = measurement->value;
    append_word(name->label, metric);
    if (!name->label->len || !says_nothing(title->name))
        append_word(name->label, title->name);
    name->unit = chosen[COLUMN_UNIT] ? chosen[COLUMN_UNIT]->value : title->unit;
}
