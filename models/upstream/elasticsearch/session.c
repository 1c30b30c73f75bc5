#include "models/upstream/elasticsearch/session.h"

#include "models/upstream/bridge.h"
#include "models/upstream/elasticsearch/apply.h"
#include "models/upstream/elasticsearch/lockstep.h"
#include "models/upstream/elasticsearch/request.h"
#include "sim/util/units.h"

typedef struct {
    ExternalAllocator external; /* first, so that it stands for the session */
    const Upstream *upstream;
    UpstreamWorker *worker;
    const PolicyType *native;
    GArray *changes; /* SettingsChange */
    uint32_t term;   /* the allocator's, at the last request; ID_NONE before the first */
} Session;

static Session *session_of(const Allocator *allocator)
{
    return (Session *)allocator->profile->external;
}

static bool set_cluster(void *policy, SettingList values, GString *refusal)
{
    Session *session = session_of(policy);
    if (!session->native->set_cluster(policy, values, refusal))
        return false;
    g_array_append_vals(session->changes, &(SettingsChange){ ID_NONE, values }, 1);
    return true;
}

static void set_data(void *policy, DataId index, SettingList values)
{
    Session *session = session_of(policy);
    g_array_append_vals(session->changes, &(SettingsChange){ index, values }, 1);
    session->native->set_data(policy, index, values);
}

static bool is_outside_sample(UpstreamWorker *worker, const Allocator *allocator, const AllocationRequest *allocation)
{
    if (worker->sample_every == 0)
        return false;
    if (allocation->kind != REQUEST_REROUTE || cluster_now(allocator->cluster) == 0)
        return true;
    /* The middle one of each stretch stands for it. */
    return worker->sampled_from++ % worker->sample_every != worker->sample_every / 2;
}

static void decide(ExternalAllocator *external, Allocator *allocator, const AllocationRequest *allocation)
{
    Session *session = (Session *)external;
    GError **failure = &allocator->cluster->failure;
    /* After a failure the run ends with this instant; until then the table must stay whole. */
    if (*failure || is_outside_sample(session->worker, allocator, allocation)) {
        allocation->decide_natively(allocator, allocation);
        return;
    }
    json_auto_t *request = request_new(allocator, allocation, session->changes, session->term != allocator->term);
    session->term = allocator->term;
    json_auto_t *answer = bridge_ask(session->worker, request, failure);
    const char *thrown = json_string_value(json_object_get(answer, "thrown"));
    if (thrown)
        g_set_error(failure, UPSTREAM_ERROR, 0, "%s threw an exception at %s: %s", session->upstream->version,
                    units_time(sim_seconds(cluster_now(allocator->cluster))).text, thrown);
    if (*failure) {
        allocation->decide_natively(allocator, allocation);
        return;
    }
    if (session->upstream->lockstep) {
        lockstep_adopt_orders(allocator, answer);
        allocation->decide_natively(allocator, allocation);
    } else {
        apply_answer(allocator, allocation, answer);
    }
    if (!lockstep_compare(allocator, allocation, (Exchange){ session->upstream->version, request, answer }, failure))
        return;
    if (allocation->kind == REQUEST_REROUTE) {
        session->worker->reroutes++;
        session->worker->reroute_cpu_s += sim_seconds(json_integer_value(json_object_get(answer, "cpu_ns")));
    } else {
        session->worker->other_decisions++;
    }
}

Record *session_run(const Upstream *upstream, UpstreamWorker *worker, const Scenario *scenario,
                    const RunOptions *options, GError **error)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(SettingsChange));
    Session session = { { decide }, upstream, worker, scenario->system->policy, changes, ID_NONE };

    Profile profile = *(const Profile *)session.native->profile;
    profile.external = &session.external;
    profile.unshuffled = upstream->lockstep;
    PolicyType policy = *session.native;
    policy.profile = &profile;
    policy.set_cluster = set_cluster;
    policy.set_data = set_data;
    return bridge_run(&policy, scenario, options, error);
}
