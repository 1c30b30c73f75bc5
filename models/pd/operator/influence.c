#include "models/pd/operator/influence.h"

#include "models/pd/core/store.h"

/* An operator that succeeds this fast keeps its influence on balance-region for as long again. */
#define QUICK_NS (10 * SIM_SECOND)

typedef struct {
    SimTime end_ns;
    NodeId store;
    int64_t size_mib;
} Recent;

struct FastOpInfluence {
    GArray *recent; /* oldest first, from `first` */
    uint32_t first;
};

FastOpInfluence *lingering_new(void)
{
    FastOpInfluence *lingering = g_new0(FastOpInfluence, 1);
    lingering->recent = g_array_new(FALSE, FALSE, sizeof(Recent));
    return lingering;
}

void lingering_free(FastOpInfluence *lingering)
{
    g_array_unref(lingering->recent);
    g_free(lingering);
}

static int64_t size_change(const Step *step, int64_t size_mib)
{
    return step->kind == STEP_ADD_LEARNER ? size_mib : step->kind == STEP_REMOVE ? -size_mib : 0;
}

void influence_book(Pd *pd, const Step *step, int64_t size_mib, int sign)
{
    if (step->kind == STEP_TRANSFER) {
        store_at(pd, step->store)->influence.leaders += sign;
        store_at(pd, step->store)->influence.leader_mib += sign * size_mib;
        store_at(pd, step->other)->influence.leaders -= sign;
        store_at(pd, step->other)->influence.leader_mib -= sign * size_mib;
        store_note_change(pd, step->store, LEADER_SCORE);
        store_note_change(pd, step->other, LEADER_SCORE);
    } else if (size_change(step, size_mib) != 0) {
        store_at(pd, step->store)->influence.size_mib += sign * size_change(step, size_mib);
        store_note_change(pd, step->store, REGION_SCORE);
    }
}

static void add_recent(Pd *pd, const Recent *recent, int sign)
{
    store_at(pd, recent->store)->recent_mib += sign * recent->size_mib;
    store_note_change(pd, recent->store, REGION_SCORE);
}

bool influence_expire(Pd *pd)
{
    FastOpInfluence *lingering = pd->lingering;
    GArray *recent = lingering->recent;
    while (lingering->first < recent->len && g_array_index(recent, Recent, lingering->first).end_ns <= pd_now(pd))
        add_recent(pd, &g_array_index(recent, Recent, lingering->first++), -1);
    if (lingering->first > recent->len / 2) {
        g_array_remove_range(recent, 0, lingering->first);
        lingering->first = 0;
    }
    return recent->len > 0;
}

void influence_remember(Pd *pd, const Operator *op)
{
    influence_expire(pd);
    for (uint32_t i = 0; pd_now(pd) - op->start_ns < QUICK_NS && i < op->count; i++) {
        Recent recent = { pd_now(pd) + QUICK_NS, op->steps[i].store, size_change(&op->steps[i], op->size_mib) };
        if (recent.size_mib == 0)
            continue;
        g_array_append_val(pd->lingering->recent, recent);
        add_recent(pd, &recent, 1);
    }
}
