#include "analysis/runbook/plan.h"

#include "analysis/runbook/wording.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

static const RequestWriter *writer_of(const Plan *plan)
{
    return plan->scenario->system->requests;
}

static const char *time_now(const Plan *plan)
{
    return arena_text(plan->arena, units_time(sim_seconds(cluster_now(plan->console->cluster))).text);
}

static void append_part(Procedure *to, Part part, const Procedure *from, Part from_part)
{
    g_ptr_array_extend(to->parts[part], from->parts[from_part], NULL, NULL);
}

static bool is_serving(const Cluster *cluster, ShardId shard, NodeId node)
{
    const Copy *copy = cluster_shard(cluster, shard)->data == ID_NONE ? NULL : copy_on(cluster, shard, node);
    return copy && copy->state == COPY_SERVING;
}

static bool has_own_work(const Act *act)
{
    return act->kind == ACT_MOVE || act->kind == ACT_DRAIN || act->kind == ACT_FORCE_MERGE;
}

static bool own_work_is_done(const Cluster *cluster, PlanStep *step)
{
    const Act *act = &step->act;
    for (; step->parts_done < act->count; step->parts_done++) {
        uint32_t i = step->parts_done;
        const Node *node = act->kind == ACT_DRAIN ? cluster_node(cluster, act->targets[i]) : NULL;
        if (node &&
            (node->serving > 0 || (node->state != NODE_UP && node->copies->len > 0 && cluster->missing_copies > 0)))
            return false;
        if (act->kind == ACT_MOVE && !is_serving(cluster, act->moves[i].shard, act->moves[i].to))
            return false;
    }
    return act->kind != ACT_FORCE_MERGE || cluster->merging_nodes == 0;
}

static void finish(Plan *plan, PlanStep *step, SimTime done_ns)
{
    step->done_ns = done_ns;
    step->done_in = plan->numbered;
    /* A result is checked in the step during which it came about, so that nobody waits longer than the run did. */
    append_part(plan->latest->procedure, PART_CHECK, step->procedure, PART_RESULT);
}

static void note_finished_work(Plan *plan)
{
    const Cluster *cluster = plan->console->cluster;
    for (guint i = 0; i < plan->working->len;) {
        if (own_work_is_done(cluster, plan->working->pdata[i]))
            finish(plan, g_ptr_array_remove_index(plan->working, i), cluster_now(cluster));
        else
            i++;
    }
}

static void note_rest(Plan *plan)
{
    const Cluster *cluster = plan->console->cluster;
    EACH_POINTER (plan->settling, PlanStep, step)
        finish(plan, step, MAX(step->at_ns, plan->active_ns));
    g_ptr_array_set_size(plan->settling, 0);
    plan->state = AWAIT_REST;
    plan->rest = (Rest){ cluster->missing_copies, cluster->shards->len };
}

static void check_state(Plan *plan, Awaited state, Procedure *procedure, Part part)
{
    if (state == AWAIT_REST)
        writer_of(plan)->check_settled(plan->console, plan->rest, procedure, part);
    else if (state == AWAIT_RECOVERY)
        writer_of(plan)->check_recovered(procedure, part);
}

/* The operator waits for the state in which the run took the step. */
static void wait_for_state(Plan *plan, PlanStep *step)
{
    bool ends_a_step = step->act.kind == ACT_REMOVE || step->act.kind == ACT_START;
    step->awaited = ends_a_step && plan->state == AWAIT_RECOVERY ? AWAIT_NOTHING : plan->state;
    step->follows = g_steal_pointer(&plan->circumstance);
    if (plan->latest && !step->follows) {
        plan->latest->overlaps = step->awaited != AWAIT_REST && plan->latest->done_ns == SIM_NEVER;
        check_state(plan, step->awaited, plan->latest->procedure, PART_CHECK);
    } else {
        check_state(plan, step->awaited, step->procedure, PART_FIRST);
    }
    plan->state = AWAIT_NOTHING;
}

static void note_simulated_placement(const Cluster *cluster, PlanStep *step)
{
    for (uint32_t i = 0; step->act.kind == ACT_MOVE && i < step->act.count; i++) {
        const DataSet *data = cluster_data(cluster, cluster_shard(cluster, step->act.moves[i].shard)->data);
        if (!data->spec->placement.row_starts) {
            procedure_add(step->procedure, PART_CAUTION,
                          "The scenario does not say where the copies of %s lie, so the run placed them. Yours will "
                          "lie elsewhere: import the cluster to get moves that fit it.",
                          data->name);
            return;
        }
    }
}

/* NULL once there are too many. */
static PlanStep *add_entry(Plan *plan, const Act *act)
{
    SimTime now_ns = cluster_now(plan->console->cluster);
    if (plan->steps->len == PLAN_MOST_STEPS) {
        plan->cut_ns = MIN(plan->cut_ns, now_ns);
        return NULL;
    }
    PlanStep *step = arena_alloc(plan->arena, 1, sizeof *step);
    *step = (PlanStep){ .act = *act, .procedure = procedure_new(plan->arena), .at_ns = now_ns, .done_ns = SIM_NEVER };
    step->act.targets = act->targets ? arena_copy(plan->arena, act->targets, act->count, sizeof(uint32_t)) : NULL;
    step->act.moves = act->moves ? arena_copy(plan->arena, act->moves, act->count, sizeof(ManualMove)) : NULL;
    step->act.refusal = arena_text(plan->arena, act->refusal);
    g_ptr_array_add(plan->steps, step);
    return step;
}

static PlanStep *add_step(Plan *plan, const Act *act)
{
    PlanStep *step = add_entry(plan, act);
    if (!step)
        return NULL;
    step->number = ++plan->numbered;
    step->title = wording_title(plan->console, act);
    wait_for_state(plan, step);
    writer_of(plan)->acts[act->kind](plan->console, act, step->procedure);
    note_simulated_placement(plan->console->cluster, step);
    g_ptr_array_add(has_own_work(act) ? plan->working : plan->settling, step);
    return plan->latest = step;
}

static void flush_moves(Plan *plan)
{
    if (plan->moves->len > 0)
        add_step(plan, &(Act){ ACT_MOVE, plan->moves_event, .count = plan->moves->len,
                               .moves = (ManualMove *)plan->moves->data });
    g_array_set_size(plan->moves, 0);
}

static void assume(Plan *plan, const char *what, bool is_repeat)
{
    plan->circumstance_ns = cluster_now(plan->console->cluster);
    plan->circumstance = arena_printf(plan->arena, "%s, at %s", what, time_now(plan));
    plan->state = AWAIT_NOTHING;
    if (!is_repeat)
        g_ptr_array_add(plan->assumptions, arena_printf(plan->arena, "At %s: %s.", time_now(plan), what));
}

static SettingList settings_where(Arena *arena, SettingList values, bool of_model)
{
    SettingValue *kept = arena_alloc(arena, values.count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < values.count; i++)
        if (setting_is_of_model(values.items[i].key) == of_model)
            kept[count++] = values.items[i];
    return (SettingList){ kept, count };
}

/* False if it sets nothing that the real system has. */
static bool keep_real_settings(Plan *plan, Act *act, bool is_repeat)
{
    SettingList of_model = settings_where(plan->arena, act->settings, true);
    act->settings = settings_where(plan->arena, act->settings, false);
    if (of_model.count > 0)
        assume(plan,
               arena_printf(plan->arena, "the change that %s stands for, which no request here makes",
                            wording_keys(plan->console, of_model)),
               is_repeat);
    return act->settings.count > 0;
}

static void take_given(Plan *plan, const Act *act, bool is_repeat)
{
    /* Its writer keeps the console's list of drains. */
    writer_of(plan)->acts[act->kind](plan->console, act, procedure_new(plan->arena));
    assume(plan,
           arena_printf(plan->arena, "%s (%s)", wording_event(plan->console, act->event),
                        wording_title(plan->console, act)),
           is_repeat);
}

static void take_refusal(Plan *plan, const Act *act)
{
    PlanStep *step = add_entry(plan, act);
    if (step)
        step->title = wording_event(plan->console, act->event);
}

static void acted(void *context, const Cluster *cluster, const Act *told)
{
    Plan *plan = context;
    plan->console->cluster = cluster;
    Act act = *told;
    size_t event = act.event ? (size_t)(act.event - plan->scenario->events) : plan->scenario->event_count;
    bool is_given = act.event && event < plan->given_events, is_repeat = plan->happened[event];
    plan->happened[event] = true;
    if (act.kind != ACT_MOVE || is_given)
        flush_moves(plan);
    note_finished_work(plan);
    if ((act.kind == ACT_SET_CLUSTER || act.kind == ACT_SET_DATA) && !keep_real_settings(plan, &act, is_repeat))
        return;
    if (act.kind == ACT_REFUSED) {
        take_refusal(plan, &act);
    } else if (act.kind == ACT_CIRCUMSTANCE) {
        assume(plan, wording_circumstance(plan->console, &act), is_repeat);
    } else if (is_given) {
        take_given(plan, &act, is_repeat);
    } else if (act.kind == ACT_MOVE) {
        plan->moves_event = plan->moves->len > 0 ? plan->moves_event : act.event;
        g_array_append_vals(plan->moves, act.moves, act.count);
    } else if (act.kind != ACT_LIFECYCLE_SET) {
        add_step(plan, &act);
    }
    console_follow(plan->console, &act);
}

static void instant_ended(void *context, const Cluster *cluster, bool settled, bool recovered)
{
    Plan *plan = context;
    plan->console->cluster = cluster;
    flush_moves(plan);
    if (plan->was_busy || plan->leader_transfers != cluster->record->totals.leader_transfers)
        plan->active_ns = cluster_now(cluster);
    plan->was_busy = cluster->open_transfers > 0 || cluster->merging_nodes > 0;
    plan->leader_transfers = cluster->record->totals.leader_transfers;
    note_finished_work(plan);
    if (settled)
        note_rest(plan);
    else
        plan->state = recovered ? AWAIT_RECOVERY : AWAIT_NOTHING;
}

static void note_undone_moves(const Cluster *cluster, PlanStep *step)
{
    for (uint32_t i = 0; step->act.kind == ACT_MOVE && step->done_ns != SIM_NEVER && i < step->act.count; i++) {
        const ManualMove *move = &step->act.moves[i];
        const Shard *shard = cluster_shard(cluster, move->shard);
        if (shard->data != ID_NONE && !is_serving(cluster, move->shard, move->to))
            procedure_add(
                step->procedure, PART_CAUTION, "This does not last: at the end of the run, %s has no copy of %s/%u.",
                cluster_node(cluster, move->to)->name, cluster_data(cluster, shard->data)->name, shard->number);
    }
}

/* A pace that meets a later fault, or that was off before, is the point of the plan and no temporary measure. */
static bool is_temporary(const Plan *plan, const ChangedSetting *setting)
{
    return setting->data == OF_CLUSTER && writer_of(plan)->only_paces(&setting->first) &&
           writer_of(plan)->only_paces(&setting->now) && setting->changed_ns >= plan->circumstance_ns &&
           plan->scenario->fault_count + plan->scenario->recorded_fault_count == 0 && plan->cut_ns == SIM_NEVER;
}

static bool is_set_by_a_step(const Plan *plan, const char *key)
{
    EACH_POINTER (plan->steps, const PlanStep, step)
        if (settings_find(step->act.settings, key))
            return true;
    return false;
}

static void put_settings_back(Plan *plan, bool is_at_rest)
{
    GArray *temporary = arena_array(plan->arena, sizeof(SettingValue));
    GArray *lasting = arena_array(plan->arena, sizeof(SettingValue));
    GHashTable *seen = arena_table(plan->arena);
    EACH_POINTER (plan->console->changes, const ChangedSetting, setting)
        if (!console_setting_is_as_at_first(setting) && g_hash_table_add(seen, (char *)setting->now.key) &&
            is_set_by_a_step(plan, setting->now.key))
            g_array_append_val(is_at_rest && is_temporary(plan, setting) ? temporary : lasting, setting->first);
    Act act = { ACT_SET_CLUSTER, .settings = { (SettingValue *)temporary->data, temporary->len } };
    PlanStep *step = temporary->len > 0 ? add_step(plan, &act) : NULL;
    if (step) {
        step->title = "Put the temporary settings back";
        step->is_outside_run = true;
    }
    if (lasting->len > 0)
        procedure_add(plan->leftovers, PART_ACTION,
                      "The plan leaves %s changed. The steps say how to undo that, but the run does not show what "
                      "would follow.",
                      wording_keys(plan->console, (SettingList){ (SettingValue *)lasting->data, lasting->len }));
}

static void note_stopped_nodes(Plan *plan)
{
    g_autoptr(GArray) stopped = ids_new();
    EACH_POINTER (plan->steps, const PlanStep, step)
        for (uint32_t i = 0; step->act.targets && i < step->act.count; i++) {
            bool is_listed = ids_contain(stopped, step->act.targets[i]);
            if (step->act.kind == ACT_STOP && !is_listed)
                ids_add(stopped, step->act.targets[i]);
            else if (step->act.kind == ACT_START && is_listed)
                ids_remove(stopped, step->act.targets[i]);
        }
    Act act = act_on(ACT_STOP, NULL, stopped);
    if (stopped->len > 0)
        procedure_add(plan->leftovers, PART_ACTION, "The plan leaves %s stopped.",
                      console_node_names(plan->console, &act));
}

static void note_omissions(Plan *plan)
{
    for (size_t i = 0; i < plan->scenario->event_count; i++)
        if (!plan->happened[i])
            g_ptr_array_add(plan->omissions, (char *)wording_event(plan->console, &plan->scenario->events[i]));
}

static void run_ended(void *context, const Cluster *cluster)
{
    Plan *plan = context;
    plan->console->cluster = cluster;
    writer_of(plan)->prepare(plan->console, plan->preparation);
    EACH_POINTER (plan->steps, PlanStep, step)
        note_undone_moves(cluster, step);
    /* A run of fixed length may end with timers pending that the look past its end found idle. */
    Outcome outcome = cluster->record->totals.outcome;
    if (outcome == OUTCOME_SETTLED || outcome == OUTCOME_STUCK) {
        note_rest(plan);
        if (plan->latest && !plan->circumstance && plan->cut_ns == SIM_NEVER)
            check_state(plan, AWAIT_REST, plan->latest->procedure, PART_CHECK);
    }
    plan->state = AWAIT_NOTHING;
    put_settings_back(plan, outcome == OUTCOME_SETTLED);
    note_stopped_nodes(plan);
    if (writer_of(plan)->end_drains && plan->console->drained->len > 0)
        writer_of(plan)->end_drains(plan->console, plan->leftovers);
    note_omissions(plan);
    plan->console->cluster = NULL;
}

Plan *plan_new(Arena *arena, const Scenario *scenario, uint32_t given_events)
{
    Plan *plan = arena_alloc(arena, 1, sizeof *plan);
    *plan = (Plan){ .scenario = scenario,
                    .given_events = given_events,
                    .arena = arena,
                    .console = console_new(arena),
                    .witness = { acted, instant_ended, run_ended, plan },
                    .preparation = procedure_new(arena),
                    .leftovers = procedure_new(arena),
                    .steps = arena_list(arena),
                    .assumptions = arena_list(arena),
                    .omissions = arena_list(arena),
                    .cut_ns = SIM_NEVER,
                    .happened = arena_alloc(arena, scenario->event_count + 1, sizeof(bool)),
                    .moves = arena_array(arena, sizeof(ManualMove)),
                    .working = arena_list(arena),
                    .settling = arena_list(arena) };
    return plan;
}
