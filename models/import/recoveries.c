#include "models/import/recoveries.h"

#include <math.h>

#include "sim/util/each.h"
#include "sim/util/ids.h"

/* A log's lines and a table's cells may be rounded to milliseconds in different ways. */
#define CLOCK_SLACK_S 0.0025
#define FIRST_START_S 1e9
#define LAST_START_S 4e9
#define LONGEST_S 1e8

Recoveries *recoveries_new(Arena *arena)
{
    Recoveries *recoveries = arena_alloc(arena, 1, sizeof *recoveries);
    *recoveries =
        (Recoveries){ .list = arena_array(arena, sizeof(Recovery)), .by_copy = arena_table(arena), .arena = arena };
    return recoveries;
}

Recovery recovery_of(const char *shard, const char *source, const char *target)
{
    return (Recovery){ .shard = shard,
                       .source = source,
                       .target = target,
                       .start_s = NAN,
                       .time_s = NAN,
                       .replay_s = NAN,
                       .bytes = NAN,
                       .source_throttle_s = NAN,
                       .target_throttle_s = NAN };
}

/* Both are of one shard and target. */
static bool are_same(const Recovery *a, const Recovery *b)
{
    if (!isnan(a->start_s) && !isnan(b->start_s))
        return fabs(a->start_s - b->start_s) <= CLOCK_SLACK_S;
    return a->origin == b->origin && fabs(a->time_s - b->time_s) <= a->rounding_s + b->rounding_s + CLOCK_SLACK_S;
}

static bool is_fuller(const Recovery *a, const Recovery *b)
{
    if (a->is_done != b->is_done)
        return a->is_done;
    if (isnan(a->start_s) != isnan(b->start_s))
        return isnan(b->start_s);
    if (isnan(a->target_throttle_s) != isnan(b->target_throttle_s))
        return isnan(b->target_throttle_s);
    return a->is_done ? a->rounding_s < b->rounding_s : a->time_s > b->time_s;
}

bool recoveries_add(Recoveries *recoveries, const RecoveryFormat *format, Recovery recovery, SourceLocation location,
                    GError **error)
{
    if (recoveries->format && recoveries->format != format)
        return source_location_fail(location, error, "this is a record of %s, and earlier ones are of %s", format->name,
                                    recoveries->format->name);
    if (!(recovery.time_s >= 0 && recovery.time_s < LONGEST_S) || recovery.start_s < 0 ||
        recovery.start_s > LAST_START_S || recovery.bytes < 0 || recovery.bytes > MOST_AMOUNT)
        return source_location_fail(location, error, "the recovery of %.80s has an impossible start, time or size",
                                    recovery.shard);
    if (recovery.start_s * 1e3 > FIRST_START_S && recovery.start_s * 1e3 < LAST_START_S)
        return source_location_fail(location, error, "the start of %.80s is in seconds, where milliseconds belong",
                                    recovery.shard);
    recoveries->format = format;
    Arena *arena = recoveries->arena;
    recovery.shard = arena_text(arena, recovery.shard);
    recovery.source = arena_text(arena, recovery.source);
    recovery.leaving = arena_text(arena, recovery.leaving);
    recovery.target = arena_text(arena, recovery.target);
    char *key = arena_printf(arena, "%s\n%s", recovery.shard, recovery.target);
    GArray *earlier = g_hash_table_lookup(recoveries->by_copy, key);
    if (!earlier)
        g_hash_table_insert(recoveries->by_copy, key, earlier = arena_array(arena, sizeof(uint32_t)));
    EACH_ITEM (earlier, const uint32_t, index) {
        Recovery *known = &g_array_index(recoveries->list, Recovery, *index);
        if (are_same(known, &recovery)) {
            *known = is_fuller(&recovery, known) ? recovery : *known;
            recoveries->repeats++;
            return true;
        }
    }
    ids_add(earlier, recoveries->list->len);
    g_array_append_val(recoveries->list, recovery);
    return true;
}
