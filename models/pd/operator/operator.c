#include "models/pd/operator/operator.h"

#include "models/cluster/cluster.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/observers.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/operator/influence.h"
#include "models/pd/placement/rules.h"
#include "models/pd/tikv/raft.h"

#define RESEND_NS (2 * SIM_SECOND)

struct Operators {
    GArray *pool, *free_slots;
    int running[OPERATOR_KINDS];
};

static void clear_operator(void *item)
{
    g_clear_pointer(&((Operator *)item)->steps, g_free);
}

Operators *operators_new(void)
{
    Operators *operators = g_new0(Operators, 1);
    operators->pool = g_array_new(FALSE, FALSE, sizeof(Operator));
    g_array_set_clear_func(operators->pool, clear_operator);
    operators->free_slots = ids_new();
    return operators;
}

void operators_free(Operators *operators)
{
    g_array_unref(operators->pool);
    g_array_unref(operators->free_slots);
    g_free(operators);
}

static Operator *operator_at(const PdCluster *pd, OperatorId id)
{
    return &g_array_index(pd->operators->pool, Operator, id);
}

const Operator *operator_of(const PdCluster *pd, ShardId region)
{
    return region_at(pd, region)->op == ID_NONE ? NULL : operator_at(pd, region_at(pd, region)->op);
}

static void book_unfinished(PdCluster *pd, const Operator *op, int sign)
{
    for (uint32_t i = op->current; i < op->count; i++)
        influence_book(pd, &op->steps[i], op->size_mib, sign);
}

void operator_follow_size(PdCluster *pd, ShardId region)
{
    if (region_at(pd, region)->op == ID_NONE)
        return;
    Operator *op = operator_at(pd, region_at(pd, region)->op);
    book_unfinished(pd, op, -1);
    op->size_mib = region_at(pd, region)->size_mib;
    book_unfinished(pd, op, 1);
}

/* Nothing is rolled back: the checkers deal with what an operator leaves behind. */
static void end(PdCluster *pd, OperatorId id, bool succeeded)
{
    Operator *op = operator_at(pd, id);
    ShardId region = op->region;
    book_unfinished(pd, op, -1);
    if (succeeded)
        influence_remember(pd, op->steps, op->count, op->size_mib, op->start_ns);
    queue_cancel(pd->cluster->queue, &op->step_timer);
    queue_cancel(pd->cluster->queue, &op->deadline);
    clear_operator(op);
    op->region = ID_NONE;
    pd->operators->running[op->kind]--;
    ids_add(pd->operators->free_slots, id);
    region_mut(pd, region)->op = ID_NONE;
    region_changed(pd, region);
    pd->observers->operator_ended(pd, region, op->kind == KIND_HOT, succeeded);
    if (op->merge_with != ID_NONE)
        operator_cancel(pd, op->merge_with);
}

void operator_cancel(PdCluster *pd, ShardId region)
{
    if (region_at(pd, region)->op != ID_NONE)
        end(pd, region_at(pd, region)->op, false);
}

void operator_cancel_merge(PdCluster *pd, ShardId region)
{
    if (operator_of(pd, region) && operator_of(pd, region)->kind == KIND_MERGE)
        operator_cancel(pd, region);
}

static void time_out(void *context, uint32_t id)
{
    PdCluster *pd = context;
    ShardId region = operator_at(pd, id)->region;
    region_mut(pd, region)->given_up = cluster_shard(pd->cluster, region)->leader == ID_NONE;
    end(pd, id, false);
}

static bool is_finished(const PdCluster *pd, ShardId region, const Step *step)
{
    const Peer *peer = region_peer_on(pd, region, step->store);
    switch (step->kind) {
    case STEP_ADD_LEARNER:
        return peer && !peer->pending;
    case STEP_PROMOTE:
    case STEP_DEMOTE:
        return peer && peer->learner == (step->kind == STEP_DEMOTE);
    case STEP_TRANSFER:
        return region_leader(pd, region) == step->store;
    default:
        return step->kind == STEP_REMOVE && !peer;
    }
}

static bool is_impossible(const PdCluster *pd, ShardId region, const Step *step)
{
    if (step->kind >= STEP_MERGE)
        return false;
    bool gains = step->kind == STEP_ADD_LEARNER || step->kind == STEP_TRANSFER;
    bool loses = step->kind == STEP_REMOVE || step->kind == STEP_DEMOTE;
    return (gains && (store_at(pd, step->store)->flags & (STORE_DOWN | STORE_ABSENT))) ||
           (step->kind != STEP_ADD_LEARNER && !region_peer_on(pd, region, step->store)) ||
           (loses && region_leader(pd, region) == step->store);
}

static void take_step(void *context, uint32_t id);

static void dispatch(PdCluster *pd, OperatorId id, SimTime delay_ns)
{
    Operator *op = operator_at(pd, id);
    if (cluster_shard(pd->cluster, op->region)->leader == ID_NONE)
        return;
    while (op->current < op->count && is_finished(pd, op->region, &op->steps[op->current]))
        influence_book(pd, &op->steps[op->current++], op->size_mib, -1);
    if (op->current == op->count || is_impossible(pd, op->region, &op->steps[op->current])) {
        end(pd, id, op->current == op->count);
        return;
    }
    const Step *step = &op->steps[op->current];
    bool waits = step->kind == STEP_AWAIT_MERGE ||
                 (step->kind == STEP_ADD_LEARNER && region_peer_on(pd, op->region, step->store));
    if (!waits && queue_due(pd->cluster->queue, op->step_timer) == SIM_NEVER)
        op->step_timer = queue_schedule(pd->cluster->queue, sim_after(pd_now(pd), delay_ns), take_step, pd, id);
}

static void take_step(void *context, uint32_t id)
{
    PdCluster *pd = context;
    const Operator op = *operator_at(pd, id);
    const Step *step = &op.steps[op.current];
    bool taken = true;
    if (cluster_shard(pd->cluster, op.region)->leader == ID_NONE)
        return;
    if (step->kind == STEP_MERGE && raft_can_merge(pd, op.region, op.merge_with)) {
        end(pd, id, true);
        raft_merge(pd, op.region, op.merge_with);
        return;
    }
    if (!is_finished(pd, op.region, step) && !is_impossible(pd, op.region, step))
        taken = raft_take_step(pd, op.region, step, op.reason);
    if (region_at(pd, op.region)->op == id)
        dispatch(pd, id, taken ? pd->settings.step_ns : RESEND_NS);
}

void operator_dispatch(PdCluster *pd, ShardId region)
{
    if (region_at(pd, region)->op != ID_NONE)
        dispatch(pd, region_at(pd, region)->op, pd->settings.step_ns);
}

void operators_review(PdCluster *pd)
{
    for (OperatorId id = 0; id < pd->operators->pool->len; id++)
        if (operator_at(pd, id)->region != ID_NONE)
            dispatch(pd, id, pd->settings.step_ns);
}

/* NULL for a step that costs nothing. */
static const StoreLimit *limit_for(const PdCluster *pd, const OperatorBuilder *builder, const Step *step,
                                   Shortage *charge)
{
    if (step->kind != STEP_ADD_LEARNER && step->kind != STEP_REMOVE)
        return NULL;
    StoreLimitKind kind = step->kind == STEP_REMOVE ? REMOVE_PEER : ADD_PEER;
    *charge =
        (Shortage){ step->store, kind, store_cost(pd, step->store, kind, region_at(pd, builder->region)->size_mib) };
    return &store_at(pd, step->store)->limits[kind];
}

Shortage operator_shortage(const PdCluster *pd, const OperatorBuilder *builder)
{
    Shortage charge = { 0 };
    for (uint32_t i = 0; i < builder->count; i++) {
        const StoreLimit *limit = limit_for(pd, builder, &builder->steps[i], &charge);
        if (limit && store_limit_ready_ns(limit, charge.cost) > pd_now(pd))
            return charge;
    }
    return (Shortage){ .store = ID_NONE };
}

/* The time after its start at which an operator with these steps is given up. */
static SimTime operator_allowance_ns(const OperatorBuilder *builder, uint32_t region_mib)
{
    double fast_s = fmax(60, floor(0.6 * region_mib));
    double total_s = 0;
    for (uint32_t i = 0; i < builder->count; i++)
        total_s += builder->steps[i].kind == STEP_ADD_LEARNER ? fmax(600, 6.0 * region_mib)
                                                              : builder->steps[i].allowance * fast_s;
    return sim_after_seconds(0, total_s);
}

static bool may_replace(const PdCluster *pd, ShardId region, Priority priority)
{
    return region == ID_NONE || !operator_of(pd, region) || operator_of(pd, region)->priority < priority;
}

static OperatorId start(PdCluster *pd, const OperatorBuilder *builder, const char *reason)
{
    operator_cancel(pd, builder->region);
    OperatorId id = ids_take_slot(pd->operators->pool, pd->operators->free_slots);
    Operator *op = operator_at(pd, id);
    *op = (Operator){ .region = builder->region,
                      .merge_with = builder->merge_with,
                      .kind = builder->kind,
                      .priority = builder->priority,
                      .steps = g_memdup2(builder->steps, builder->count * sizeof(Step)),
                      .count = builder->count,
                      .size_mib = region_at(pd, builder->region)->size_mib,
                      .start_ns = pd_now(pd),
                      .reason = reason };
    book_unfinished(pd, op, 1);
    pd->operators->running[builder->kind]++;
    region_mut(pd, builder->region)->op = id;
    return id;
}

bool operator_submit(PdCluster *pd, const OperatorBuilder *builder, const char *reason)
{
    region_fetch_ahead(pd, builder->region);
    if (!pd->cluster->begun) {
        for (uint32_t i = 0; i < builder->count; i++)
            raft_take_step(pd, builder->region, &builder->steps[i], reason);
        return true;
    }
    if (!may_replace(pd, builder->region, builder->priority) ||
        !may_replace(pd, builder->merge_with, builder->priority) ||
        (builder->priority != PRIORITY_URGENT && operator_shortage(pd, builder).store != ID_NONE))
        return false;
    for (uint32_t i = 0; i < builder->count; i++) {
        Shortage charge = { 0 };
        const StoreLimit *limit = limit_for(pd, builder, &builder->steps[i], &charge);
        if (!limit || store_limit_ready_ns(limit, charge.cost) > pd_now(pd))
            continue;
        store_limit_take(&store_mut(pd, charge.store)->limits[charge.kind], charge.cost, pd_now(pd));
        store_note_change(pd, charge.store, REGION_SCORE);
    }
    if (builder->merge_with != ID_NONE) {
        OperatorBuilder twin = { builder->merge_with,
                                 builder->region,
                                 builder->kind,
                                 builder->priority,
                                 1,
                                 { { STEP_AWAIT_MERGE, ID_NONE, ID_NONE, 0 } } };
        start(pd, &twin, reason);
    }
    OperatorId id = start(pd, builder, reason);
    SimTime allowance_ns = operator_allowance_ns(builder, operator_at(pd, id)->size_mib);
    operator_at(pd, id)->deadline =
        queue_schedule(pd->cluster->queue, sim_after(pd_now(pd), allowance_ns), time_out, pd, id);
    dispatch(pd, id, pd->settings.step_ns);
    pd->observers->operator_started(pd, builder->region);
    return true;
}

Addition operator_addition(const PdCluster *pd, ShardId region, NodeId store)
{
    const Operator *op = operator_of(pd, region);
    for (uint32_t i = 0; op && i < op->count; i++)
        if (op->steps[i].kind == STEP_ADD_LEARNER && op->steps[i].store == store)
            return (Addition){ op->steps[i].other, op->reason };
    return (Addition){ ID_NONE, NULL };
}

int operators_running(const PdCluster *pd, OperatorKind kind)
{
    return pd->operators->running[kind];
}

bool operators_mend_quorum(const PdCluster *pd)
{
    for (OperatorId id = 0; id < pd->operators->pool->len; id++) {
        ShardId region = operator_at(pd, id)->region;
        if (region == ID_NONE)
            continue;
        uint32_t voters = 0;
        EACH_PEER (pd, region, peer) {
            if (!peer->learner && !node_is_up(pd->cluster, peer->store))
                return true;
            voters += !peer->learner;
        }
        if (voters < rules_of(pd, region)->voters)
            return true;
    }
    return false;
}

bool operators_any(const PdCluster *pd)
{
    return pd->operators->pool->len > pd->operators->free_slots->len;
}
