#include "models/upstream/pd/session.h"

#include "models/cluster/actions.h"
#include "models/upstream/bridge.h"
#include "models/upstream/pd/messages.h"
#include "sim/util/ids.h"
#include "sim/util/module.h"

#define BRIDGE "shardsim-pd"
/* The version that go/go.mod requires. */
#define VERSION "PD 7179657d129b (April 2024)"
/* Periodic region heartbeats go out on a beat, which saves an exchange for each. */
#define BEAT_NS (2 * SIM_SECOND)

typedef struct {
    SimTime due_ns; /* of its next heartbeat */
    NodeId added;
    Addition addition;
} Reporting;

typedef struct {
    PdAuthority authority;
    const PolicyType *native;
    Cluster *cluster;
    UpstreamWorker *worker;
    uint64_t seed;
    GArray *regions;  /* Reporting, by region */
    GArray *reported; /* the stores that have sent a heartbeat since the last exchange */
    GArray *order;    /* ShardId, as last sent */
    json_t *setup;    /* as last sent */
    json_t *commands; /* on their way to TiKV, oldest first */
    json_int_t operators, repairs;
} Session;

static Session *session_of(const Pd *pd)
{
    const PdProfile *profile = pd_simulated_cluster(pd)->policy_type->profile;
    return (Session *)profile->authority;
}

static Reporting *reporting_of(Session *session, ShardId region)
{
    g_array_set_size(session->regions, MAX(session->regions->len, region + 1));
    return &g_array_index(session->regions, Reporting, region);
}

static void store_reported(PdAuthority *authority, NodeId store)
{
    ids_add(((Session *)authority)->reported, store);
}

static void report_at_once(PdAuthority *authority, ShardId region)
{
    reporting_of((Session *)authority, region)->due_ns = 0;
}

static Addition addition(PdAuthority *authority, ShardId region, NodeId store)
{
    Reporting *reporting = reporting_of((Session *)authority, region);
    return reporting->addition.reason && reporting->added == store ? reporting->addition : (Addition){ ID_NONE, NULL };
}

/* The bridge's 0 becomes ID_NONE. */
static uint32_t id_at(const json_t *object, const char *key)
{
    return (uint32_t)json_integer_value(json_object_get(object, key)) - 1;
}

static bool has_leader(const Session *session, ShardId region)
{
    return region != ID_NONE && cluster_shard(session->cluster, region)->data != ID_NONE &&
           cluster_shard(session->cluster, region)->leader != ID_NONE;
}

static void take_step(Pd *pd, ShardId region, const json_t *given, const char *reason)
{
    static const char *const kinds[] = { "add", "promote", "demote", "transfer", "remove", "merge" };
    int kind = words_find((Words){ kinds, G_N_ELEMENTS(kinds) }, json_string_value(json_object_get(given, "kind")));
    Step step = { (StepKind)kind, id_at(given, "target"), id_at(given, "leaving"), 0 };
    if (!pd_step_applies(pd, region, &step))
        return;
    Reporting *reporting = reporting_of(session_of(pd), region);
    if (step.kind == STEP_ADD_LEARNER)
        *reporting = (Reporting){ 0, step.store, { step.other, reason } };
    else if (step.kind != STEP_TRANSFER && step.kind != STEP_MERGE && reporting->added == step.store)
        reporting->addition.reason = NULL;
    pd_apply_step(pd, region, &step, reason);
}

static void obey(void *context, G_GNUC_UNUSED uint32_t argument)
{
    Pd *pd = context;
    Session *session = session_of(pd);
    json_auto_t *command = json_incref(json_array_get(session->commands, 0));
    json_array_remove(session->commands, 0);
    ShardId region = id_at(command, "region");
    if (!has_leader(session, region))
        return;
    const char *reason = log_reason(session->cluster, "%s", json_string_value(json_object_get(command, "reason")));
    const json_t *steps = json_object_get(command, "steps");
    /* Entering or leaving a joint state may take no step of ours. */
    if (json_array_size(steps) == 0)
        report_at_once(&session->authority, region);
    for (size_t i = 0; i < json_array_size(steps); i++)
        take_step(pd, region, json_array_get(steps, i), reason);
}

static void add_setup(const Pd *pd, json_t *request)
{
    Session *session = session_of(pd);
    json_auto_t *setup = pd_message_setup(pd);
    if (!session->setup)
        json_object_set_new(request, "Seed", json_integer((json_int_t)(session->seed & INT64_MAX)));
    if (json_equal(setup, session->setup))
        return;
    json_object_set(request, "Setup", setup);
    json_decref(session->setup);
    session->setup = json_incref(setup);
}

static void add_order(const Pd *pd, json_t *request)
{
    Session *session = session_of(pd);
    g_autoptr(GArray) order = pd_export_key_order(pd);
    if (order->len == session->order->len &&
        (order->len == 0 || memcmp(order->data, session->order->data, order->len * sizeof(ShardId)) == 0))
        return;
    g_array_append_vals(g_array_set_size(session->order, 0), order->data, order->len);
    json_t *positions = json_array();
    for (uint32_t i = 0; i < order->len; i++) {
        ShardId region = ids_at(order, i);
        json_array_append_new(positions, json_pack("{sI sI}", "Region", pd_message_id(region), "Table",
                                                   (json_int_t)cluster_shard(session->cluster, region)->data));
        report_at_once(&session->authority, region);
    }
    json_object_set_new(request, "Order", positions);
}

static void add_heartbeats(const Pd *pd, json_t *request)
{
    Session *session = session_of(pd);
    json_t *regions = json_array();
    for (ShardId region = 0; region < session->cluster->shards->len; region++) {
        Reporting *reporting = reporting_of(session, region);
        if (reporting->due_ns > cluster_now(session->cluster) || !has_leader(session, region))
            continue;
        json_array_append_new(regions, pd_message_region(pd, region));
        reporting->due_ns = pd_next_region_heartbeat(pd, region);
    }
    json_t *stores = json_array();
    for (uint32_t i = 0; i < session->reported->len; i++)
        json_array_append_new(stores, pd_message_store(pd, ids_at(session->reported, i)));
    g_array_set_size(session->reported, 0);
    json_object_set_new(request, "Regions", regions);
    json_object_set_new(request, "Stores", stores);
}

/* Tells PD what is new, and lets it run to `until_ns` or to its first command. NULL once the run has failed. */
static json_t *exchange(Pd *pd, SimTime until_ns, json_t *move)
{
    Session *session = session_of(pd);
    if (session->cluster->failure)
        return NULL;
    json_auto_t *request = json_pack("{sI sI sO*}", "Now", (json_int_t)cluster_now(session->cluster), "Until",
                                     (json_int_t)until_ns, "Move", move);
    add_setup(pd, request);
    add_order(pd, request);
    add_heartbeats(pd, request);
    json_t *answer = bridge_ask(session->worker, request, &session->cluster->failure);
    session->operators = json_integer_value(json_object_get(answer, "operators"));
    session->repairs = json_integer_value(json_object_get(answer, "repairs"));
    const json_t *commands = json_object_get(answer, "commands");
    for (size_t i = 0; i < json_array_size(commands); i++) {
        json_t *command = json_array_get(commands, i);
        SimTime at_ns = json_integer_value(json_object_get(command, "at")) + pd_current_settings(pd)->step_ns;
        json_array_append(session->commands, command);
        queue_schedule(session->cluster->queue, MAX(at_ns, cluster_now(session->cluster)), obey, pd, 0);
        session->worker->other_decisions++;
    }
    return answer;
}

static void look_ahead(void *policy, SimTime next_ns)
{
    json_decref(exchange(policy, next_ns, NULL));
}

static bool move(void *policy, ShardId region, NodeId from, NodeId to, GString *refusal)
{
    json_auto_t *wish =
        json_pack("{sI sI sI}", "Region", pd_message_id(region), "From", pd_message_id(from), "To", pd_message_id(to));
    json_auto_t *answer = exchange(policy, cluster_now(pd_simulated_cluster(policy)), wish);
    const char *why = json_string_value(json_object_get(answer, "refusal"));
    g_string_assign(refusal, why ? why : "");
    return !why;
}

static void beat(void *context, G_GNUC_UNUSED uint32_t argument)
{
    Cluster *cluster = context;
    queue_schedule(cluster->queue, cluster_now(cluster) + BEAT_NS, beat, cluster, 0);
}

static void *create(Cluster *cluster)
{
    const PdProfile *profile = cluster->policy_type->profile;
    Session *session = (Session *)profile->authority;
    session->cluster = cluster;
    Pd *pd = session->native->create(cluster);
    queue_schedule(cluster->queue, BEAT_NS, beat, cluster, 0);
    return pd;
}

/* PD cannot be asked, so it counts as done once it has been silent for as long as its averages take to come to rest. */
static bool will_act(void *policy)
{
    const Pd *pd = policy;
    const Session *session = session_of(pd);
    return session->operators > 0 || json_array_size(session->commands) > 0 || pd_is_unsettled(pd);
}

static bool is_finishing_repair(void *policy)
{
    return session_of(policy)->repairs > 0;
}

static Record *run(G_GNUC_UNUSED const Upstream *upstream, UpstreamWorker *worker, const Scenario *scenario,
                   const RunOptions *options, GError **error)
{
    g_autoptr(GArray) regions = g_array_new(FALSE, TRUE, sizeof(Reporting));
    g_autoptr(GArray) order = ids_new();
    g_autoptr(GArray) reported = ids_new();
    json_auto_t *commands = json_array();
    Session session = { .authority = { store_reported, report_at_once, addition },
                        .native = scenario->system->policy,
                        .worker = worker,
                        .seed = options->seed,
                        .regions = regions,
                        .reported = reported,
                        .order = order,
                        .commands = commands };
    PdProfile profile = *(const PdProfile *)session.native->profile;
    profile.authority = &session.authority;
    PolicyType policy = *session.native;
    policy.profile = &profile;
    policy.create = create;
    policy.move = move;
    policy.may_set_node = NULL; /* PD learns a store's weights only as it joins */
    policy.look_ahead = look_ahead;
    policy.will_act = will_act;
    policy.is_finishing_repair = is_finishing_repair;
    Record *record = bridge_run(&policy, scenario, options, error);
    json_decref(session.setup);
    return record;
}

static char *find_bridge(void)
{
    g_autofree char *home = module_home();
    g_autofree char *beside = g_build_filename(home ? home : ".", BRIDGE, NULL);
    char *found = g_find_program_in_path(beside);
    return found ? found : g_find_program_in_path(BRIDGE);
}

bool pd_session_open(const char *home, Upstream *upstream, GError **error)
{
    if (!g_str_equal(home, "pd"))
        return false;
    g_autofree char *bridge = find_bridge();
    if (upstream->lockstep) {
        g_set_error(error, UPSTREAM_ERROR, 0,
                    "PD decides at random, so it has no --lockstep; compare runs over several seeds");
        return false;
    }
    if (!bridge) {
        g_set_error(error, UPSTREAM_ERROR, 0,
                    BRIDGE " is neither beside this program nor on the PATH; with Go 1.25 or later, "
                           "`cmake --build build --target pd-bridge` builds it");
        return false;
    }
    upstream->system = "pd";
    upstream->version = g_strdup(VERSION);
    upstream->argv = g_strdupv((char *[]){ bridge, NULL });
    upstream->run = run;
    return true;
}
