#include "models/scenario/timeseries/titles.h"

#include <string.h>

#include "models/scenario/timeseries/cell_units.h"
#include "sim/util/units.h"

/* A longer title is refused as a series' name, so it is not searched. */
enum { MOST_SEARCHED_BYTES = 2000, MOST_WORDS_OF_ROLE = 12 };

/* In order of rank. */
static const char *const words_of_roles[COLUMN_ROLES][MOST_WORDS_OF_ROLE] = {
    [COLUMN_TIME] = { "time", "timestamp", "date", "datetime", "date_time", "t", "ts", "elapsed", "epoch", "seconds" },
    [COLUMN_SUBJECT] = { "data", "data_set", "dataset", "index", "table", "node", "store", "name", "series",
                         "instance" },
    [COLUMN_SHARD] = { "shard", "region" },
    [COLUMN_METRIC] = { "metric", "measure", "field", "name__" },
    [COLUMN_MEASUREMENT] = { "measurement" },
    [COLUMN_UNIT] = { "unit", "units" },
    [COLUMN_TAG] = { "job" },
    [COLUMN_TAG_SET] = { "tags", "labels" },
};

typedef enum { OF_UNIT_AFTER_MEASURE, OF_UNIT_WITH_SLASH, OF_REQUESTS, OF_TAG, OF_FIELD, OF_MEAN, PATTERNS } Pattern;

static const char *const patterns[PATTERNS] = {
    /* "reads in Mbps", "reads_bytes_per_sec" */
    [OF_UNIT_AFTER_MEASURE] = "^(.*(?:reads?|writes?|rate|traffic))[ _,:-]+(?:in[ _])?(.+)$",
    [OF_UNIT_WITH_SLASH] = "^(.+?)[ ,]+(?:in )?([a-z]+/[a-z]+)$",
    /* "reads/s", "writes per minute" */
    [OF_REQUESTS] = "^(.*(?:reads|writes))(?: ?/ ?|[ _]per[ _])([a-z]+)$",
    /* Prometheus's index="logs", InfluxDB's index=logs, and Grafana's index: logs for the latter */
    [OF_TAG] = "([\\w.-]+) *[=:] *(?|\"((?:[^\"\\\\]|\\\\.)*)\"|([^,]*))",
    /* Kibana's "Top 5 values of index.keyword", "index: Descending" and "@timestamp per 30 seconds" */
    [OF_FIELD] = "^(?:top (?:\\d+ )?values of )?[@#_ ]*(.*?)(?:\\.keyword)?(?:: (?:a|de)scending| per .*)?$",
    [OF_MEAN] = "^(?:average|median|maximum) of (.+)$",
};

static const GRegex *compiled(Pattern pattern)
{
    static GRegex *regexes[PATTERNS];
    if (g_once_init_enter(&regexes[pattern]))
        g_once_init_leave(&regexes[pattern], g_regex_new(patterns[pattern], G_REGEX_CASELESS, 0, NULL));
    return regexes[pattern];
}

/* The whole match and then its groups, or NULL. */
static char **match_groups(Pattern pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(compiled(pattern), text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static ColumnRole role_of_word(const char *word, int *rank)
{
    for (ColumnRole role = 0; role < COLUMN_ROLES; role++)
        for (*rank = 0; words_of_roles[role][*rank]; ++*rank)
            if (g_str_equal(words_of_roles[role][*rank], word))
                return role;
    return COLUMN_VALUES;
}

static void take_bracketed_unit(Arena *arena, Title *title, bool must_be_known)
{
    const char *text = title->name;
    size_t length = strlen(text);
    const char *open =
        length && strchr(")]", text[length - 1]) ? strrchr(text, text[length - 1] == ')' ? '(' : '[') : NULL;
    const char *unit = open ? arena_trimmed(arena, open + 1, strlen(open) - 2) : NULL;
    if (unit && (!must_be_known || cell_units_is_known(unit) || g_str_equal(unit, "%"))) {
        title->name = arena_trimmed(arena, text, (size_t)(open - text));
        title->unit = unit;
    }
}

/* Without brackets it needs a period: in "writes ops" the last word is a data set. */
static void take_trailing_unit(Arena *arena, Title *title, Pattern pattern)
{
    g_auto(GStrv) groups = title->unit ? NULL : match_groups(pattern, title->name);
    if (!groups)
        return;
    char *unit = g_strdelimit(groups[2], "_", ' ');
    if (cell_units_has_period(unit) && cell_units_is_known(unit)) {
        title->name = arena_text(arena, groups[1]);
        title->unit = arena_text(arena, unit);
    }
}

static void take_period_of_requests(Arena *arena, Title *title)
{
    g_auto(GStrv) groups = title->unit ? NULL : match_groups(OF_REQUESTS, title->name);
    const char *unit = groups ? arena_printf(arena, "ops/%s", groups[2]) : NULL;
    if (unit && cell_units_is_known(unit)) {
        title->name = arena_text(arena, groups[1]);
        title->unit = unit;
    }
}

static void take_tags(Arena *arena, Title *title)
{
    const char *open = strchr(title->name, '{');
    if (!open || !g_str_has_suffix(open, "}"))
        return;
    g_autofree char *inside = g_strndup(open + 1, strlen(open) - 2);
    g_autoptr(GArray) tags = g_array_new(FALSE, FALSE, sizeof(Tag));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(compiled(OF_TAG), inside, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        g_autofree char *word = g_ascii_strdown(groups[1] + strspn(groups[1], "_"), -1);
        Tag tag = { .key = arena_text(arena, groups[1]), .value = arena_text(arena, g_strchomp(groups[2])) };
        tag.role = role_of_word(word, &tag.rank);
        if (tag.role < COLUMN_SUBJECT || tag.role > COLUMN_TAG)
            tag.role = COLUMN_TAG;
        g_array_append_val(tags, tag);
    }
    if (tags->len == 0)
        return;
    title->name = arena_trimmed(arena, title->name, (size_t)(open - title->name));
    title->tags = arena_copy(arena, tags->data, tags->len, sizeof(Tag));
    title->tag_count = tags->len;
}

static Title split_title(Arena *arena, const char *text, bool unit_must_be_known)
{
    Title title = { .written = text, .name = text };
    if (strlen(text) > MOST_SEARCHED_BYTES)
        return title;
    take_bracketed_unit(arena, &title, unit_must_be_known);
    take_tags(arena, &title);
    if (title.tags && !title.unit)
        take_bracketed_unit(arena, &title, unit_must_be_known);
    take_period_of_requests(arena, &title);
    take_trailing_unit(arena, &title, OF_UNIT_AFTER_MEASURE);
    take_trailing_unit(arena, &title, OF_UNIT_WITH_SLASH);
    return title;
}

Title title_of_cell(Arena *arena, const char *text)
{
    return split_title(arena, text, true);
}

/* "time_ms" */
static void take_unit_of_time(Arena *arena, Title *title, char *word)
{
    char *joint = strrchr(word, '_');
    if (!joint)
        return;
    *joint = '\0';
    g_autofree char *one = g_strconcat("1", joint + 1, NULL);
    if (role_of_word(word, &title->rank) == COLUMN_TIME && strlen(word) > 1 && g_ascii_isalpha(joint[1]) &&
        units_parse_time(one, &(SimTime){ 0 }, NULL)) {
        title->role = COLUMN_TIME;
        title->unit = arena_text(arena, joint + 1);
    }
}

Title title_of_column(Arena *arena, const char *text)
{
    /* pandas gives the second name to a column that it read without one. */
    if (!*text || g_str_has_prefix(text, "Unnamed: "))
        return (Title){ .written = text, .name = "", .role = COLUMN_UNTITLED };
    Title title = split_title(arena, text, false);
    g_auto(GStrv) field = title.tags || strlen(text) > MOST_SEARCHED_BYTES ? NULL : match_groups(OF_FIELD, title.name);
    if (!field)
        return title;
    g_autofree char *word = g_strdelimit(g_ascii_strdown(field[1], -1), " -", '_');
    title.role = role_of_word(word, &title.rank);
    if (title.role == COLUMN_VALUES && !title.unit)
        take_unit_of_time(arena, &title, word);
    g_auto(GStrv) mean = match_groups(OF_MEAN, title.name);
    title.name = mean ? arena_text(arena, mean[1]) : title.name;
    return title;
}
