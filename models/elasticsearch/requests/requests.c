#include "models/elasticsearch/requests/requests.h"

#include <inttypes.h>
#include <string.h>

#include "models/elasticsearch/requests/acts.h"
#include "models/elasticsearch/settings/settings.h"

static void prepare(G_GNUC_UNUSED Console *console, Procedure *procedure)
{
    curl_get(procedure_add(procedure, PART_ACTION,
                           "Set the shell variable " URL_VARIABLE
                           " to the cluster's address, with no slash at its end. "
                           "Credentials and certificates can go in curl's own .curlrc. Then keep the output of this "
                           "request: the steps undo a setting to the scenario's value, and this shows the real ones."),
             "_cluster/settings?flat_settings=true");
}

static void check_recovered(Procedure *procedure, Part part)
{
    Instruction *check = procedure_add(procedure, part, "No copy is missing.");
    curl_get(check, "_cluster/health?filter_path=status");
    instruction_shows(check, "\"status\":\"green\"");
}

/* A move may end just before the next begins, so the request waits for the master's pending work. */
static void check_settled(const Console *console, Rest rest, Procedure *procedure, Part part)
{
    uint64_t unassigned = rest.missing_copies;
    for (ShardId id = 0; id < rest.shards; id++)
        unassigned += cluster_shard(console->cluster, id)->unborn;
    Instruction *check = procedure_add(
        procedure, part,
        "The cluster is at rest, with %s. Look twice, a minute apart, as it may act on its next reading of the disks.",
        unassigned > 0 ? "as many copies unassigned as in the run" : "every copy assigned");
    curl_get(check, "_cluster/health?wait_for_events=languid&filter_path=relocating_shards,initializing_shards,"
                    "unassigned_shards");
    instruction_shows(check, "{\"relocating_shards\":0,\"initializing_shards\":0,\"unassigned_shards\":%" PRIu64 "}",
                      unassigned);
}

/* A limit of 0 on recoveries or moves at once turns them off. */
static bool only_paces(const SettingValue *value)
{
    return g_str_equal(value->key, RECOVERY_RATE_KEY) ||
           (value->row->kind == SETTING_COUNT && value->count != 0 &&
            (strstr(value->key, "_concurrent_") || g_str_has_suffix(value->key, "_recoveries")));
}

const RequestWriter elasticsearch_requests = {
    .prepare = prepare,
    .acts = { [ACT_SET_CLUSTER] = request_set_cluster,
              [ACT_SET_DATA] = request_set_indices,
              [ACT_MOVE] = request_move,
              [ACT_DRAIN] = request_drain,
              [ACT_REMOVE] = request_remove,
              [ACT_ADD_NODES] = request_add_nodes,
              [ACT_STOP] = request_stop,
              [ACT_START] = request_start,
              [ACT_RELABEL] = request_relabel,
              [ACT_CREATE_DATA] = request_create_indices,
              [ACT_DELETE_DATA] = request_delete_indices,
              [ACT_FORCE_MERGE] = request_force_merge },
    .check_recovered = check_recovered,
    .check_settled = check_settled,
    .end_drains = request_end_drains,
    .only_paces = only_paces,
};
