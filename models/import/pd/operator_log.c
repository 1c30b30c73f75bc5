/* PD's log, as text or JSON. A recovery is an operator's step that adds a peer. It lasts until PD sends the next step,
 * or else until the operator ends. Both formats hold the same texts, so one set of patterns reads them. */
#include <math.h>
#include <string.h>

#include "models/import/recoveries.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

const RecoveryFormat pd_recovery_format = { .name = "PD", .counts_region_sizes = true };

typedef enum { DATE, REGION, TAKES, SIZE, ADDITION, FIRST_ADDITION, LEADER, REMOVAL, ENDING, PATTERNS } Pattern;
/* A figure counts only with what follows it, as a line may be cut inside one. */
static const char *const patterns[PATTERNS] = {
    [DATE] = "(\\d{4}[/-]\\d\\d[/-]\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)? ?(?:Z|[-+]\\d\\d:?\\d\\d))",
    [REGION] = "region-id\"?[=:] ?(\\d+)",
    [TAKES] = "takes\"?[=:] ?\"?([^\\]\",]+)[\\]\",]",
    [SIZE] = "\\bsize:(\\d+)\\D",
    [ADDITION] = "add (?:learner )?peer \\d+ on store (\\d+)\\D",
    [FIRST_ADDITION] = "steps:\\[(?:0:\\{)?add (?:learner )?peer \\d+ on store (\\d+)\\D",
    [LEADER] = "transfer leader from store (\\d+)\\D",
    [REMOVAL] = "remove peer on store (\\d+)\\D",
    [ENDING] = "\"(operator (?:finish|timeout|canceled)|replace old operator)\"",
};

typedef struct {
    const char *store;
    double start_s, end_s; /* NAN: it goes on */
} Addition;

typedef struct {
    Recoveries *recoveries;
    Arena *arena;
    GRegex *regexes[PATTERNS];
    GHashTable *additions; /* by region: those of its running operator */
    const char *line;
    SourceLocation location;
} LogReading;

/* The caller frees it. */
static char *find(const LogReading *reading, Pattern pattern)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(reading->regexes[pattern], reading->line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static double line_time_s(const LogReading *reading)
{
    g_autofree char *text = find(reading, DATE);
    if (!text)
        return NAN;
    g_strdelimit(text, "/", '-')[strlen("2000-01-01")] = 'T';
    char *space = strchr(text, ' ');
    if (space)
        memmove(space, space + 1, strlen(space));
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(text, NULL);
    return date ? (double)g_date_time_to_unix(date) + g_date_time_get_microsecond(date) / 1e6 : NAN;
}

/* As Go prints one: "1m2.5s". Less than a millisecond counts as none. */
static double duration_s(const char *text)
{
    double seconds = NAN;
    if (text && (strstr(text, "µs") || strstr(text, "u00b5s") || g_str_has_suffix(text, "ns")))
        return 0;
    return text && units_parse_seconds_in(UNITS_PLAIN, text, &seconds, NULL) ? seconds : NAN;
}

static void take_command(LogReading *reading, const char *region, double now_s)
{
    g_autofree char *store = find(reading, ADDITION);
    GArray *additions = g_hash_table_lookup(reading->additions, region);
    Addition *last = additions ? &g_array_index(additions, Addition, additions->len - 1) : NULL;
    if (last && g_strcmp0(last->store, store) == 0)
        return;
    if (last && isnan(last->end_s))
        last->end_s = now_s;
    if (!store)
        return;
    if (!additions)
        g_hash_table_insert(reading->additions, g_strdup(region),
                            additions = g_array_new(FALSE, FALSE, sizeof(Addition)));
    g_array_append_vals(additions, &(Addition){ arena_text(reading->arena, store), now_s, NAN }, 1);
}

static bool adds_one_peer(const LogReading *reading)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(reading->regexes[ADDITION], reading->line, 0, &match) && !g_match_info_next(match, NULL);
}

static bool take_ending(LogReading *reading, const char *region, double now_s, bool is_finished, GError **error)
{
    g_autofree char *takes = find(reading, TAKES), *size = find(reading, SIZE), *leader = find(reading, LEADER);
    g_autofree char *first = find(reading, FIRST_ADDITION), *shard = g_strconcat("region ", region, NULL);
    g_autofree char *leaving = find(reading, REMOVAL);
    double start_s = now_s - duration_s(takes);
    if (isnan(start_s)) {
        reading->recoveries->cut_lines += is_finished;
        return true;
    }
    if (start_s == now_s) /* it was refused, and another may be running */
        return true;
    const GArray *sent = g_hash_table_lookup(reading->additions, region);
    g_autoptr(GArray) additions = sent ? g_array_copy((GArray *)sent) : g_array_new(FALSE, FALSE, sizeof(Addition));
    g_hash_table_remove(reading->additions, region);
    if (!sent && first && adds_one_peer(reading))
        g_array_append_vals(additions, &(Addition){ first, start_s, NAN }, 1);
    EACH_ITEM (additions, const Addition, addition) {
        bool is_first = g_strcmp0(addition->store, first) == 0;
        /* The log names the leader, which sends the snapshot, only if the operator moves it. */
        Recovery recovery = recovery_of(shard, is_first ? leader : NULL, addition->store);
        recovery.leaving = leaving;
        recovery.is_done = is_finished || !isnan(addition->end_s);
        recovery.start_s = is_first ? start_s : addition->start_s;
        recovery.time_s = fmax(0, (isnan(addition->end_s) ? now_s : addition->end_s) - recovery.start_s);
        recovery.replay_s = 0;
        recovery.bytes = size ? g_ascii_strtod(size, NULL) * MIB : NAN;
        /* PD gives an empty region the size 1. */
        recovery.bytes = recovery.bytes <= MIB ? 1 : recovery.bytes;
        if (!recoveries_add(reading->recoveries, &pd_recovery_format, recovery, reading->location, error))
            return false;
    }
    return true;
}

static bool take_line(LogReading *reading, GError **error)
{
    bool is_command = strstr(reading->line, "\"send schedule command\"");
    if (!is_command && !strstr(reading->line, "operator"))
        return true;
    g_autofree char *region = find(reading, REGION), *ending = is_command ? NULL : find(reading, ENDING);
    if (region && strstr(reading->line, "\"add operator\""))
        g_hash_table_remove(reading->additions, region);
    if (!region || (!is_command && !ending))
        return true;
    double now_s = line_time_s(reading);
    if (isnan(now_s)) /* the tail of a log may start inside a line */
        return reading->location.line == 1 ||
               source_location_fail(reading->location, error, "the line has no date and time as PD writes them");
    if (!is_command)
        return take_ending(reading, region, now_s, g_str_has_suffix(ending, "finish"), error);
    take_command(reading, region, now_s);
    return true;
}

bool pd_knows_operator_log(const Dump *file)
{
    return dump_find(file, file->text, "\"operator finish\"");
}

bool pd_read_operator_log(Recoveries *recoveries, const Dump *file, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) additions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    LogReading reading = { recoveries, arena, .additions = additions, .location = { file->name, 1, 1 } };
    for (Pattern i = 0; i < PATTERNS; i++)
        reading.regexes[i] =
            arena_own(arena, g_regex_new(patterns[i], G_REGEX_RAW, 0, NULL), (GDestroyNotify)g_regex_unref);
    for (const char *at = file->text, *end = at + file->length; at < end; reading.location.line++) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        g_autofree char *line = g_strndup(at, (size_t)((stop ? stop : end) - at));
        reading.line = line;
        /* A log that is still being written may stop inside a line. */
        bool is_whole = stop || g_str_has_suffix(line, "]") || g_str_has_suffix(line, "}");
        if (is_whole && !take_line(&reading, error))
            return false;
        at = stop ? stop + 1 : end;
    }
    return true;
}
