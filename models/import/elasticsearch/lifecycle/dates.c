#include "models/import/elasticsearch/lifecycle/dates.h"

#include "models/import/elasticsearch/lifecycle/members.h"
#include "models/import/elasticsearch/lifecycle/policies.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

/* It evens out weekdays and weekends. */
#define RATE_SPAN_MS (7 * DAY_MS)
/* A shard without documents has a few hundred. */
#define EMPTY_SHARD_BYTES 1024

static double either(double first, double second)
{
    return isnan(first) ? second : first;
}

static double created_ms(const AgeingIndex *index)
{
    return either(index->listed->created_ms, either(json_number_at(index->explained, "index_creation_date_millis"),
                                                    json_number_at(index->explained, "index_creation_date")));
}

/* From which ILM counts its ages, where a dump says so. */
static double lifecycle_date_ms(const AgeingIndex *index)
{
    return either(json_number_at(index->explained, "lifecycle_date_millis"),
                  json_number_at(index->listed->settings, "index.lifecycle.origination_date"));
}

/* A mounted index keeps the creation date of the one in its snapshot. */
static const char *unmounted_name(const AgeingIndex *index)
{
    const char *name = index->listed->name;
    while (g_str_has_prefix(name, "partial-") || g_str_has_prefix(name, "restored-"))
        name = strchr(name, '-') + 1;
    return name;
}

/* Whether its creation date is that of a shrunk, downsampled or cloned index, and not of the one that was written. */
static bool is_remade(const AgeingIndex *index)
{
    const char *name = unmounted_name(index);
    return g_str_has_prefix(name, "shrink-") || g_str_has_prefix(name, "downsample-") ||
           g_str_has_prefix(name, "fm-clone-") ||
           (name != index->listed->name && ageing_setting(index, "index.resize.source.name"));
}

/* A remade index was created when the phase with that action began. */
static double derived_start_ms(const AgeingIndex *index)
{
    const char *name = unmounted_name(index);
    const char *action = g_str_has_prefix(name, "shrink-")       ? "shrink"
                         : g_str_has_prefix(name, "downsample-") ? "downsample"
                                                                 : "searchable_snapshot";
    for (const char *const *phase = ilm_phases; *phase; phase++) {
        const json_t *stage = policy_stage(index->policy, *phase);
        if (stage_action(stage, action))
            return created_ms(index) - fmax(policy_time_ms(stage, "min_age"), 0);
    }
    return created_ms(index);
}

static void date_index(const Ageing *ageing, AgeingIndex *index)
{
    bool is_derived = is_remade(index);
    json_t *rollovers = json_object_get(ageing->dumps->rollovers, index->listed->name);
    index->born_ms = is_derived ? NAN : created_ms(index);
    index->rolled_ms = NAN;
    EACH_MEMBER (rollovers, target, rollover)
        index->rolled_ms = fmax(index->rolled_ms, json_number_at(rollover, "time"));
    if (!index->stream || index->stream->kind == STREAM_OF_DATES)
        index->born_ms = either(lifecycle_date_ms(index), is_derived ? derived_start_ms(index) : index->born_ms);
    if (index->stream && isnan(created_ms(index)))
        index->born_ms = either(index->born_ms, members_named_date_ms(index));
}

/* An index rolls over as the next is made. */
static void date_members(IndexStream *stream)
{
    for (unsigned i = 0; i + 1 < stream->members->len; i++) {
        AgeingIndex *index = stream_member(stream, i), *next = stream_member(stream, i + 1);
        if (stream->kind == STREAM_OF_DATES) {
            double gap_ms = members_named_date_ms(next) - members_named_date_ms(index);
            stream->period_ms =
                gap_ms > 0 && (stream->period_ms == 0 || gap_ms < stream->period_ms) ? gap_ms : stream->period_ms;
            continue;
        }
        bool follows = !(next->number > index->number + 1);
        double told_ms = either(lifecycle_date_ms(index), index->rolled_ms);
        index->rolled_ms = either(told_ms, follows || is_remade(index) ? next->born_ms : index->born_ms);
        if (isnan(told_ms) && is_remade(index))
            index->rolled_ms = fmin(index->rolled_ms, derived_start_ms(index));
        index->rolled_ms = either(index->rolled_ms, index->born_ms);
        next->born_ms = either(next->born_ms, follows ? index->rolled_ms : NAN);
    }
    stream_write_index(stream)->rolled_ms = NAN;
}

/* Its size no longer tells what was written to it. */
static bool is_reduced(const AgeingIndex *index)
{
    return g_str_has_prefix(index->listed->name, "partial-") || strstr(index->listed->name, "downsample-") ||
           json_true_at(index->listed->settings, "index.store.snapshot.partial");
}

/* Of the first `count` members, which were written until `end_ms`. */
static double rate_bytes_ms(const IndexStream *stream, unsigned count, double end_ms)
{
    double bytes = 0, rate = NAN;
    for (unsigned i = count; i-- > 0 && !is_reduced(stream_member(stream, i));) {
        const AgeingIndex *index = stream_member(stream, i);
        if (i + 1 < count && stream->kind != STREAM_OF_DATES &&
            stream_member(stream, i + 1)->number > index->number + 1)
            break;
        if (ageing_bytes(index) > EMPTY_SHARD_BYTES * (double)index->listed->data->sizes_bytes->len)
            bytes += ageing_bytes(index);
        if (end_ms > index->born_ms)
            rate = bytes / (end_ms - index->born_ms);
        if (end_ms - index->born_ms >= RATE_SPAN_MS)
            break;
    }
    return rate;
}

double dates_rate_bytes_s(const Ageing *ageing, const IndexStream *stream)
{
    return 1000 * rate_bytes_ms(stream, stream->members->len, ageing->now_ms);
}

static int compare_times(const void *a, const void *b)
{
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

/* Each write index has been filling at the rate of those before it. The streams' median counts. */
static double estimate_now_ms(const Ageing *ageing)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    EACH_POINTER (ageing->streams, const IndexStream, stream) {
        const AgeingIndex *newest = stream_write_index(stream);
        double time_ms =
            newest->born_ms + ageing_bytes(newest) / rate_bytes_ms(stream, stream->members->len - 1, newest->born_ms);
        if (isfinite(time_ms))
            g_array_append_val(times, time_ms);
    }
    g_array_sort(times, compare_times);
    return times->len > 0 ? g_array_index(times, double, (times->len - 1) / 2) : NAN;
}

bool dates_find(Ageing *ageing)
{
    double told_ms = ageing->dumps->clock_ms, latest_ms = NAN;
    EACH_POINTER (ageing->indices, AgeingIndex, index) {
        const json_t *explained = index->explained;
        date_index(ageing, index);
        /* ILM rounds its ages down, so the youngest tells best. */
        double age_ms = either(json_number_at(explained, "age_in_millis"), policy_time_ms(explained, "age"));
        if (isnan(ageing->dumps->clock_ms) && age_ms > 0)
            told_ms = fmax(told_ms, json_number_at(explained, "lifecycle_date_millis") + age_ms);
        latest_ms =
            fmax(fmax(latest_ms, either(created_ms(index), index->born_ms)),
                 fmax(json_number_at(explained, "step_time_millis"), json_number_at(explained, "step/start_time")));
    }
    EACH_POINTER (ageing->streams, IndexStream, stream)
        date_members(stream);
    ageing->now_ms = fmax(latest_ms, isnan(told_ms) ? estimate_now_ms(ageing) : told_ms);
    return !isnan(told_ms);
}
