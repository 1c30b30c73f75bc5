#include "models/scenario/lifecycle/stream.h"

#include <string.h>

static bool join_stream(Input name, LifecycleSpec *lifecycle)
{
    const Roster *roster = &name.loader->data;
    const RosterMember *member = g_hash_table_lookup(roster->entries, name.tree->text);
    if (!member)
        return input_fail_unknown(name, "stream", name.tree->text, roster->names);
    const DataSpec *stream = member->spec;
    const Scenario *scenario = name.loader->scenario;
    LifecycleSpec *its = (LifecycleSpec *)stream->lifecycle;
    if (!its || !its->is_stream || stream < scenario->data || stream >= scenario->data + scenario->data_count)
        return input_fail(name,
                          "\"%s\" is no stream; that is an entry of `data` whose lifecycle has a rollover or "
                          "`data_stream`",
                          name.tree->text);
    if (its->age_ns > 0)
        return input_fail(name, "\"%s\" has an `age`, which makes up its past; leave that out", name.tree->text);
    bool writes = lifecycle->rolled_over_ns == SIM_NEVER;
    if (writes && its->has_writer)
        return input_fail(name, "another data set takes the writes of \"%s\"; give all but one `rolled_over`",
                          name.tree->text);
    its->members++;
    its->has_writer |= writes;
    lifecycle->stream = stream;
    lifecycle->policy = lifecycle->policy ? lifecycle->policy : its->policy;
    return true;
}

/* The first step of the phase that belongs to the action, or to any if that is NULL. */
static const LifecycleStep *find_step(const LifecyclePolicy *policy, const char *phase, const char *action)
{
    for (const LifecycleStep *step = policy->steps; step < policy->steps + policy->step_count; step++)
        if (g_str_equal(step->phase, phase) && (!action || g_str_equal(step->action, action)))
            return step;
    return NULL;
}

/* Names the policy's phases, or the actions of that one. */
static bool fail_unknown(Input name, const char *typed, const LifecyclePolicy *policy, const char *phase)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const LifecycleStep *step = policy->steps; step < policy->steps + policy->step_count; step++) {
        const char *own = phase ? step->action : step->phase;
        if ((!phase || g_str_equal(step->phase, phase)) &&
            !g_ptr_array_find_with_equal_func(known, own, g_str_equal, NULL))
            g_ptr_array_add(known, (char *)own);
    }
    return input_fail_unknown(name, phase ? "action" : policy->phase_noun, typed, known);
}

static bool join_successor(Input name, LifecycleSpec *lifecycle)
{
    const Roster *roster = &name.loader->data;
    const RosterMember *member = g_hash_table_lookup(roster->entries, name.tree->text);
    if (!member)
        return input_fail_unknown(name, "entry of `data`", name.tree->text, roster->names);
    const LifecycleStep *step = &lifecycle->policy->steps[lifecycle->step];
    if (step->kind != LIFE_GATHER && step->kind != LIFE_SKIP_IF_MOUNTED)
        return input_fail(name, "this needs the `action` shrink or searchable_snapshot");
    const DataSpec *made = lifecycle->successor = member->spec;
    bool takes_over = *step->prefix; /* ISM's, whose name has a suffix instead, is left to itself */
    bool may_have_own = !takes_over && made->lifecycle != lifecycle && made->lifecycle && made->lifecycle->is_present;
    return ((!made->lifecycle || may_have_own) && made->naming.count == 1) ||
           input_fail(name, "\"%s\" must be one data set, without a lifecycle of its own", name.tree->text);
}

bool stream_place_present(Input input, void *target)
{
    LifecycleSpec *lifecycle = (LifecycleSpec *)((DataSpec *)target)->lifecycle;
    Input stream = input_get(input, "stream"), given = input_get(input, "phase"), action = input_get(input, "action");
    if (stream.tree && !join_stream(stream, lifecycle))
        return false;
    if (!given.tree)
        return true;
    const LifecyclePolicy *policy = lifecycle->policy;
    const LifecycleStep *rollover = policy->rollover;
    /* The short form's rollover comes before its phases, where ILM's is in hot. */
    bool is_early = rollover && g_str_equal(rollover->phase, FIRST_PHASE) && g_str_equal(given.tree->text, "hot");
    const char *phase = is_early && !find_step(policy, "hot", NULL) ? FIRST_PHASE : given.tree->text;
    if (!find_step(policy, phase, NULL))
        return fail_unknown(given, phase, policy, NULL);
    bool is_done = !action.tree || g_str_equal(action.tree->text, "complete");
    bool still_writes = stream.tree && lifecycle->rolled_over_ns == SIM_NEVER;
    const char *wanted = is_done ? "transition" : action.tree->text;
    const LifecycleStep *step = find_step(policy, phase, wanted);
    if (rollover && (is_early || g_str_equal(rollover->phase, phase)) &&
        (is_done ? still_writes : g_str_equal(wanted, "rollover")))
        step = rollover;
    else if (is_done && find_step(policy, phase, "delete")) /* as it is still there */
        step = find_step(policy, phase, "delete");
    else if (!step && g_str_equal(wanted, "unfollow")) /* which ILM adds unasked */
        step = find_step(policy, phase, NULL) + 1;
    if (!step)
        return fail_unknown(is_done ? given : action, wanted, policy, phase);
    lifecycle->step = (uint32_t)(step - policy->steps);
    Input successor = input_get(input, "successor");
    return !successor.tree || join_successor(successor, lifecycle);
}

static double most_growth_bytes_s(const WorkloadSpec *workload, SimTime from_ns, SimTime to_ns)
{
    double trend = exp(fmax(workload->trend_per_s * sim_seconds(from_ns), workload->trend_per_s * sim_seconds(to_ns)));
    return workload->write_bytes_s * workload->growth * trend;
}

/* Rollovers a second, if the shards fill evenly. */
static double rollover_rate(const DataSpec *data, double live_bytes_s, double request_bytes)
{
    double compression = 0;
    for (size_t i = 0; i < data->compression.count; i++)
        compression = fmax(compression, data->compression.items[i]);
    double bytes_s = live_bytes_s * compression, documents_s = live_bytes_s / request_bytes;
    const double speeds[] = { [MEASURE_AGE] = SIM_SECOND,
                              [MEASURE_BYTES] = bytes_s,
                              [MEASURE_MEAN_SHARD_BYTES] = bytes_s / data->shards,
                              [MEASURE_SHARD_BYTES] = bytes_s / data->shards,
                              [MEASURE_DOCUMENTS] = documents_s,
                              [MEASURE_SHARD_DOCUMENTS] = documents_s / data->shards };
    Conditions conditions = data->lifecycle->policy->rollover->conditions;
    double rate = NAN, most = INFINITY;
    for (const Condition *each = conditions.items; each && each < conditions.items + conditions.count; each++) {
        double own = each->least > 0 ? speeds[each->measure] / each->least : INFINITY;
        if (each->holds_back)
            most = fmin(most, own);
        else
            rate = fmax(rate, own);
    }
    return fmin(rate, most);
}

static bool check_rollover_count(Input input, const DataSpec *data)
{
    const Scenario *scenario = input.loader->scenario;
    SimTime from_ns = -data->lifecycle->age_ns, to_ns = loader_end_ns(input.loader);
    g_autofree char *first = naming_name(&data->naming, 0);
    double bytes_s = data->workload ? most_growth_bytes_s(data->workload, from_ns, to_ns) : 0;
    for (size_t i = 0; i < scenario->workload_count; i++)
        if (budget_matches(input.loader, scenario->workloads[i].data, first, data->naming.name))
            bytes_s += most_growth_bytes_s(&scenario->workloads[i], from_ns, to_ns);
    Polling polling = { 0 };
    if (scenario->system->lifecycle)
        scenario->system->lifecycle->follow_settings(scenario->cluster_settings, &polling);
    double rate = rollover_rate(data, bytes_s, data->workload ? data->workload->request_bytes : KIB);
    if (polling.interval_ns > 0)
        rate = fmin(rate, 1 / sim_seconds(polling.interval_ns));
    double count = (sim_seconds(to_ns) - sim_seconds(from_ns)) * rate;
    if (count > SCENARIO_MAX_ROLLOVERS)
        return input_fail(input, "it would roll over about %.0f times; the limit is %d", count, SCENARIO_MAX_ROLLOVERS);
    input.loader->shard_count += (uint64_t)(count * data->shards);
    return input.loader->shard_count <= SCENARIO_MAX_SHARDS ||
           input_fail(input, "this makes about %" G_GUINT64_FORMAT " shards in all; the limit is %d",
                      input.loader->shard_count, SCENARIO_MAX_SHARDS);
}

/* How many there will be is not known, so every number is kept free for them. */
static bool check_rollover_names(Input input, const DataSpec *data)
{
    const Roster *roster = &input.loader->data;
    size_t length = strlen(data->naming.name);
    for (size_t i = 0; i < roster->names->len && budget_spend(input.loader, 1); i++) {
        const char *name = roster->names->pdata[i];
        if (g_str_has_prefix(name, data->naming.name) && name[length] == '-' && name[length + 1] != '0' &&
            g_ascii_string_to_unsigned(name + length + 1, 10, data->naming.first_number + 1, G_MAXUINT32, NULL, NULL))
            return input_fail(input, "a rollover could make a second \"%s\"; rename one of the entries", name);
    }
    return true;
}

bool stream_check(Input input, void *target)
{
    const DataSpec *data = target;
    const LifecycleSpec *lifecycle = data->lifecycle;
    if (!lifecycle->policy->rollover)
        return true;
    Input rollover = input_get(input, "rollover");
    return (lifecycle->members > 0 || loader_need_duration(rollover.tree ? rollover : input, "rollovers")) &&
           check_rollover_names(input, data) && check_rollover_count(input, data);
}
