#include "models/pd/requests/requests.h"

#include "models/pd/config/settings.h"
#include "models/pd/requests/acts.h"

static void prepare(G_GNUC_UNUSED Console *console, Procedure *procedure)
{
    Instruction *save =
        procedure_add(procedure, PART_ACTION,
                      "Set the shell variable " PD_URL_VARIABLE " to PD's address. Then keep the output "
                      "of these commands: the steps undo a setting to the scenario's value, and these "
                      "show the real ones.");
    pd_ctl(save, "config show all");
    pd_ctl(save, "store limit");
}

static void move_peers(Console *console, const Act *act, Procedure *procedure)
{
    Instruction *action = procedure_add(procedure, PART_ACTION, "Add an operator for each move.");
    Instruction *undo = procedure_add(procedure, PART_UNDO, "Once the operators have ended, move the peers back.");
    for (const ManualMove *move = act->moves; move < act->moves + act->count; move++) {
        const char *from = pd_ctl_store(console, move->from, procedure, PART_FIRST);
        const char *to = pd_ctl_store(console, move->to, procedure, PART_FIRST);
        const char *region = pd_ctl_region(console, move, procedure);
        const char *giver = cluster_node(console->cluster, move->from)->name;
        const char *taker = cluster_node(console->cluster, move->to)->name;
        pd_ctl(procedure_add(procedure, PART_FIRST, "The region must have a peer on %s, and none on %s.", giver, taker),
               "region %s", region);
        pd_ctl_change(action, "operator add transfer-peer %s %s %s", region, from, to);
        pd_ctl(
            procedure_add(procedure, PART_RESULT, "The region must have a peer on %s, and none on %s.", taker, giver),
            "region %s", region);
        pd_ctl_change(undo, "operator add transfer-peer %s %s %s", region, to, from);
    }
}

static void create_tables(Console *console, const Act *act, Procedure *procedure)
{
    procedure_add(procedure, PART_ACTION, "Create %s in TiDB, split into %u regions each. PD has no command for that.",
                  console_data_names(console, act), cluster_data(console->cluster, act->targets[0])->spec->shards);
    pd_ctl(procedure_add(procedure, PART_CHECK, "The stores' region_count must have risen."), "store");
    procedure_add(procedure, PART_UNDO, "Drop what you created.");
}

static void delete_tables(Console *console, const Act *act, Procedure *procedure)
{
    procedure_add(
        procedure, PART_CAUTION,
        "This destroys data. The run frees the space at once, but TiKV does so only after garbage collection.");
    procedure_add(procedure, PART_ACTION, "Drop %s in TiDB. PD has no command for that.",
                  console_data_names(console, act));
    pd_ctl(procedure_add(procedure, PART_CHECK, "The stores' used_size must have fallen."), "store");
    procedure_add(procedure, PART_UNDO, "Until garbage collection, TiDB's FLASHBACK TABLE brings a table back.");
}

static void compact_tables(Console *console, const Act *act, Procedure *procedure)
{
    procedure_add(procedure, PART_ACTION,
                  "Compact the keys of %s with tikv-ctl compact-cluster. It needs their range, which the scenario does "
                  "not have.",
                  console_data_names(console, act));
    procedure_add(procedure, PART_RESULT, "tikv-ctl has returned.");
    procedure_add(procedure, PART_UNDO, "A compaction cannot be undone.");
}

static void check_recovered(Procedure *procedure, Part part)
{
    static const char *const states[] = { "miss-peer", "down-peer", "pending-peer" };
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        Instruction *check = procedure_add(procedure, part, "No region is in the state %s.", states[i]);
        pd_ctl(check, "region check %s", states[i]);
        instruction_shows(check, "\"count\":0");
    }
}

static void check_settled(G_GNUC_UNUSED const Console *console, Rest rest, Procedure *procedure, Part part)
{
    if (rest.missing_copies == 0)
        check_recovered(procedure, part);
    Instruction *check = procedure_add(procedure, part, "No operator runs, on several looks within a minute.");
    pd_ctl(check, "operator show");
    instruction_shows(check, "[]");
}

/* A schedule limit of 0 turns its operators off. */
static bool only_paces(const SettingValue *value)
{
    static const char *const keys[] = { SNAPSHOT_RATE_KEY,
                                        OLD_SNAPSHOT_RATE_KEY,
                                        "schedule.max-snapshot-count",
                                        "server.concurrent-send-snap-limit",
                                        "server.concurrent-recv-snap-limit",
                                        "raftstore.snap-generator-pool-size",
                                        NULL };
    return (value->row->is_pace || g_strv_contains(keys, value->key)) &&
           (value->row->kind != SETTING_COUNT || value->count != 0);
}

const RequestWriter pd_requests = {
    .prepare = prepare,
    .acts = { [ACT_SET_CLUSTER] = command_set_cluster,
              [ACT_SET_DATA] = command_set_tables,
              [ACT_SET_NODES] = command_set_stores,
              [ACT_MOVE] = move_peers,
              [ACT_DRAIN] = command_drain,
              [ACT_REMOVE] = command_remove,
              [ACT_ADD_NODES] = command_add_stores,
              [ACT_STOP] = command_stop,
              [ACT_START] = command_start,
              [ACT_RELABEL] = command_relabel,
              [ACT_CREATE_DATA] = create_tables,
              [ACT_DELETE_DATA] = delete_tables,
              [ACT_FORCE_MERGE] = compact_tables },
    .check_recovered = check_recovered,
    .check_settled = check_settled,
    .only_paces = only_paces,
};
