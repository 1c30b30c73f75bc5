#include "models/pd/operator/influence.h"

#include "models/pd/core/mutable.h"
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

FastOpInfluence *fast_op_influence_new(void)
{
    FastOpInfluence *fast_influence = g_new0(FastOpInfluence, 1);
    fast_influence->recent = g_array_new(FALSE, FALSE, sizeof(Recent));
    return fast_influence;
}

void fast_op_influence_free(FastOpInfluence *fast_influence)
{
    g_array_unref(fast_influence->recent);
    g_free(fast_influence);
}

static int64_t size_change(const Step *step, int64_t size_mib)
{
    return step->kind == STEP_ADD_LEARNER ? size_mib : step->kind == STEP_REMOVE ? -size_mib : 0;
}

void influence_book(PdCluster *pd, const Step *step, int64_t size_mib, int sign)
{
    if (step->kind == STEP_TRANSFER) {
        store_mut(pd, step->store)->influence.leaders += sign;
        store_mut(pd, step->store)->influence.leader_mib += sign * size_mib;
        store_mut(pd, step->other)->influence.leaders -= sign;
        store_mut(pd, step->other)->influence.leader_mib -= sign * size_mib;
        store_note_change(pd, step->store, LEADER_SCORE);
        store_note_change(pd, step->other, LEADER_SCORE);
    } else if (size_change(step, size_mib) != 0) {
        store_mut(pd, step->store)->influence.size_mib += sign * size_change(step, size_mib);
        store_note_change(pd, step->store, REGION_SCORE);
    }
}

static void add_recent(PdCluster *pd, const Recent *recent, int sign)
{
    store_mut(pd, recent->store)->recent_mib += sign * recent->size_mib;
    store_note_change(pd, recent->store, REGION_SCORE);
}

bool influence_expire(PdCluster *pd)
{
    FastOpInfluence *fast_influence = pd->fast_influence;
    GArray *recent = fast_influence->recent;
    while (fast_influence->first < recent->len &&
           g_array_index(recent, Recent, fast_influence->first).end_ns <= pd_now(pd))
        add_recent(pd, &g_array_index(recent, Recent, fast_influence->first++), -1);
    if (fast_influence->first > recent->len / 2) {
        g_array_remove_range(recent, 0, fast_influence->first);
        fast_influence->first = 0;
    }
    return recent->len > 0;
}

void influence_remember(PdCluster *pd, const Step *steps, uint32_t count, int64_t size_mib, SimTime start_ns)
{
    influence_expire(pd);
    for (uint32_t i = 0; pd_now(pd) - start_ns < QUICK_NS && i < count; i++) {
        Recent recent = { pd_now(pd) + QUICK_NS, steps[i].store, size_change(&steps[i], size_mib) };
        if (recent.size_mib == 0)
            continue;
        g_array_append_val(pd->fast_influence->recent, recent);
        add_recent(pd, &recent, 1);
    }
}
