#include "models/upstream/elasticsearch/session.h"

#include "models/upstream/bridge.h"
#include "models/upstream/elasticsearch/answer.h"
#include "models/upstream/elasticsearch/lockstep.h"
#include "models/upstream/elasticsearch/request.h"
#include "sim/util/units.h"

typedef struct {
    PolicyType policy; /* first, so that it stands for the session */
    const Upstream *upstream;
    UpstreamWorker *worker;
    const PolicyType *native;
    Cluster *cluster;
    GArray *changes; /* SettingsChange */
    uint32_t term;   /* the allocator's, at the last request; ID_NONE before the first */
} Session;

static bool set_cluster(void *policy, SettingList values, GString *refusal)
{
    Session *session = extension_context(policy);
    if (!session->native->set_cluster(policy, values, refusal))
        return false;
    g_array_append_vals(session->changes, &(SettingsChange){ ID_NONE, values }, 1);
    return true;
}

static void set_data(void *policy, DataId index, SettingList values)
{
    Session *session = extension_context(policy);
    g_array_append_vals(session->changes, &(SettingsChange){ index, values }, 1);
    session->native->set_data(policy, index, values);
}

static bool is_outside_sample(UpstreamWorker *worker, const Cluster *cluster, const AllocationRequest *asked)
{
    if (worker->sample_every == 0)
        return false;
    if (asked->kind != REQUEST_REROUTE || cluster_now(cluster) == 0)
        return true;
    /* The middle one of each stretch stands for it. */
    return worker->sampled_from++ % worker->sample_every != worker->sample_every / 2;
}

static void decide(void *context, Allocator *allocator, const AllocationRequest *asked)
{
    Session *session = context;
    GError **failure = &session->cluster->failure;
    /* After a failure the run ends with this instant; until then the table must stay whole. */
    if (*failure || !extension_can_export(allocator, failure) ||
        is_outside_sample(session->worker, session->cluster, asked)) {
        asked->decide_natively(allocator, asked);
        return;
    }
    uint32_t term = extension_master(allocator).term;
    json_auto_t *request = request_new(allocator, asked, session->changes, session->term != term);
    session->term = term;
    json_auto_t *answer = bridge_ask(session->worker, request, failure);
    const char *thrown = json_string_value(json_object_get(answer, "thrown"));
    if (thrown)
        g_set_error(failure, UPSTREAM_ERROR, 0, "%s threw an exception at %s: %s", session->upstream->version,
                    units_time(sim_seconds(cluster_now(session->cluster))).text, thrown);
    if (*failure) {
        asked->decide_natively(allocator, asked);
        return;
    }
    if (session->upstream->lockstep) {
        answer_adopt_orders(allocator, answer);
        asked->decide_natively(allocator, asked);
    } else {
        answer_apply(allocator, asked, answer);
    }
    if (!lockstep_compare(allocator, asked, (Exchange){ session->upstream->version, request, answer }, failure))
        return;
    if (asked->kind == REQUEST_REROUTE) {
        session->worker->reroutes++;
        session->worker->reroute_cpu_s += sim_seconds(json_integer_value(json_object_get(answer, "cpu_ns")));
    } else {
        session->worker->other_decisions++;
    }
}

static void *create(Cluster *cluster)
{
    Session *session = (Session *)cluster->policy_type;
    session->cluster = cluster;
    return allocator_new(
        cluster, (Extension){ .decide = decide, .unshuffled = session->upstream->lockstep, .context = session });
}

Record *session_run(const Upstream *upstream, UpstreamWorker *worker, const Scenario *scenario,
                    const RunOptions *options, GError **error)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(SettingsChange));
    const PolicyType *native = scenario->system->policy;
    Session session = { *native, upstream, worker, native, NULL, changes, ID_NONE };
    session.policy.create = create;
    session.policy.set_cluster = set_cluster;
    session.policy.set_data = set_data;
    return bridge_run(&session.policy, scenario, options, error);
}
