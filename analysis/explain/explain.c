#include "analysis/explain/explain.h"

#include <string.h>

#include "analysis/explain/subject.h"
#include "models/cluster/run.h"
#include "models/systems.h"
#include "sim/util/suggest.h"

static bool find_name(const ExplainSubject *subject, const char *typed, bool is_node, uint32_t *found, GError **error)
{
    uint32_t count = is_node ? subject->record->nodes->len : subject->record->data_names->len;
    Suggestion suggestion = suggestion_start(typed);
    for (*found = 0; *found < count; ++*found) {
        const char *name = (is_node ? subject_node_name : subject_data_name)(subject, *found);
        if (g_str_equal(name, typed))
            return true;
        suggestion_offer(&suggestion, name);
    }
    SourceLocation location = { .file = is_node ? "--node" : "--shard" };
    const char *what = is_node ? "node" : "data set";
    if (suggestion.best)
        return source_location_fail(location, error, "unknown %s \"%s\"; did you mean \"%s\"?", what, typed,
                                    suggestion.best);
    return source_location_fail(location, error, "unknown %s \"%s\"; export --table %s lists them", what, typed,
                                is_node ? "nodes" : "placement");
}

static bool find_shard(ExplainSubject *subject, const char *typed, GError **error)
{
    const char *slash = strrchr(typed, '/');
    guint64 number = 0;
    if (!slash || !g_ascii_string_to_unsigned(slash + 1, 10, 0, RECORD_NONE - 1, &number, NULL))
        return input_error("--shard", error, "\"%s\" is not a data set and a shard's number, such as logs/0", typed);
    subject->shard = (uint32_t)number;
    g_autofree char *data = g_strndup(typed, (size_t)(slash - typed));
    return find_name(subject, data, false, &subject->data, error);
}

static bool same_move(const RecordMove *a, const RecordMove *b)
{
    return a->start_s == b->start_s && a->end_s == b->end_s && a->data == b->data && a->shard == b->shard &&
           a->from == b->from && a->to == b->to && a->kind == b->kind;
}

static bool same_copy(const RecordCopy *a, const RecordCopy *b)
{
    return a->data == b->data && a->shard == b->shard && a->node == b->node && a->leader == b->leader;
}

static bool same_run(const Record *a, const Record *b)
{
    bool same = a->totals.outcome == b->totals.outcome && a->totals.end_s == b->totals.end_s &&
                a->nodes->len == b->nodes->len && a->data_names->len == b->data_names->len &&
                a->moves->len == b->moves->len && a->placement->len == b->placement->len;
    for (guint i = 0; same && i < a->moves->len; i++)
        same = same_move(&g_array_index(a->moves, RecordMove, i), &g_array_index(b->moves, RecordMove, i));
    for (guint i = 0; same && i < a->placement->len; i++)
        same = same_copy(&g_array_index(a->placement, RecordCopy, i), &g_array_index(b->placement, RecordCopy, i));
    return same;
}

typedef struct {
    ExplainSubject subject;
    uint32_t shards; /* that the data set in question has had */
} Replay;

static bool is_at_end(const ExplainSubject *subject)
{
    return subject->at_s == subject->record->totals.end_s;
}

static void inspect_end(Cluster *cluster, void *context)
{
    Replay *replay = context;
    if (replay->subject.data < cluster->data->len)
        replay->shards = cluster_data(cluster, replay->subject.data)->shards->len;
    if (is_at_end(&replay->subject) && cluster->nodes->len == replay->subject.record->nodes->len)
        present_explain(&replay->subject, cluster);
}

static void inspect_earlier(Cluster *cluster, void *context)
{
    present_explain(&((Replay *)context)->subject, cluster);
}

/* The whole run comes first, as moves that agree up to some moment would prove little. Returns why it failed. */
static char *replay_run(Replay *replay, SimTime at_ns)
{
    const Record *record = replay->subject.record;
    if (*record->policy)
        return g_strdup_printf("the plug-in %s decided, and explain loads no code", record->policy);
    if (*record->upstream)
        return g_strdup_printf("the code of %s took part, and explain loads no code", record->upstream);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario =
        scenario_parse(record->scenario_yaml, strlen(record->scenario_yaml), "the stored scenario",
                       &(ScenarioOptions){ .systems = systems }, &error);
    RunOptions options = {
        .seed = record->seed, .keep_history = true, .inspect = inspect_end, .stop_ns = SIM_NEVER, .context = replay
    };
    g_autoptr(Record) whole = scenario ? run_scenario(scenario, &options, &error) : NULL;
    if (!whole)
        return g_strdup(error->message);
    if (!same_run(record, whole))
        return g_strdup("this build of shardsim runs the stored scenario differently; run it again for a full answer");
    if (is_at_end(&replay->subject))
        return NULL;
    options.inspect = inspect_earlier;
    options.stop_ns = at_ns;
    g_autoptr(Record) part = run_scenario(scenario, &options, &error);
    return part ? NULL : g_strdup(error->message);
}

static const Sample *sample_before(const Record *record, double time_s)
{
    guint position = record->samples->len - 1;
    while (position > 0 && g_array_index(record->samples, Sample, position).time_s > time_s)
        position--;
    return &g_array_index(record->samples, Sample, position);
}

bool explain(const Record *record, Inquiry inquiry, Answer *answer, GError **error)
{
    answer->at_s = fmin(record->totals.end_s, sim_seconds(inquiry.at_ns));
    answer->explanation = explanation_new();
    g_autoptr(Arena) arena = arena_new();
    Replay replay = { { record, RECORD_NONE, RECORD_NONE, RECORD_NONE, answer->at_s, answer->explanation, arena }, 0 };
    ExplainSubject *subject = &replay.subject;
    if ((inquiry.shard && !find_shard(subject, inquiry.shard, error)) ||
        (inquiry.node && !find_name(subject, inquiry.node, true, &subject->node, error)))
        return false;

    if (inquiry.shard)
        history_of_shard(subject);
    else if (!inquiry.node)
        history_of_run(subject);
    guint recorded_sections = answer->explanation->sections->len;
    answer->not_replayed = replay_run(&replay, inquiry.at_ns);
    if (answer->not_replayed)
        g_array_set_size(answer->explanation->sections, recorded_sections);
    if (inquiry.shard && !answer->not_replayed && replay.shards > 0 && subject->shard >= replay.shards)
        return input_error("--shard", error, "%s has no shard %u; its numbers go from 0 to %u",
                           subject_data_name(subject, subject->data), subject->shard, replay.shards - 1);
    if (answer->not_replayed && inquiry.shard)
        history_placement(subject);
    if (answer->not_replayed && inquiry.node)
        history_node_figures(subject, sample_before(record, subject->at_s));
    if (inquiry.node)
        history_of_node(subject);
    return true;
}

void answer_clear(Answer *answer)
{
    g_free(answer->not_replayed);
    g_clear_pointer(&answer->explanation, explanation_free);
}
