#include "analysis/advise/descent.h"

#include "analysis/advise/examine.h"
#include "models/cluster/advisor.h"
#include "sim/util/each.h"

enum { MOST_ROUNDS = 12, MOST_FINISHED = 3 };
/* The degrees of an offer that may bring nothing before it is dropped. A zone's worth of nodes may be needed at once.
 */
static const int patience[CHANGE_KINDS] = { [CHANGE_MOVES] = 1, [CHANGE_SETTING] = 3, [CHANGE_NODES] = 3 };
/* A smaller gain is noise, as from another order of the same moves. */
#define LEAST_GAIN 1e-4

typedef struct {
    const Offer *offer;
    guint degree;
    int failures;
    double gap;
} Climb;

typedef struct {
    Trials *trials;
    const Trial *nearest;
    GPtrArray *serving;
} Round;

static bool is_nearer(const Trial *trial, double gap)
{
    return !trial->harm && trial->gap < gap - LEAST_GAIN;
}

static void note(Round *round, Trial *trial)
{
    if (!trial_serves(trial) && !is_nearer(trial, round->nearest->gap))
        return;
    examine_moves(round->trials, trial);
    if (trial_serves(trial) && !g_ptr_array_find(round->serving, trial, NULL))
        g_ptr_array_add(round->serving, trial);
    else if (!trial->harm)
        round->nearest = trial;
}

/* Tries each offer on top of `base`, by degrees that double, until it serves or brings no more. */
static void climb(Round *round, const Trial *base, const GPtrArray *offers)
{
    Arena *arena = round->trials->arena;
    GArray *climbs = arena_array(arena, sizeof(Climb));
    EACH_POINTER (offers, const Offer, offer)
        g_array_append_vals(climbs, &(Climb){ offer, .gap = base->gap }, 1);
    while (climbs->len > 0) {
        GArray *remedies = arena_array(arena, sizeof(Remedy));
        EACH_ITEM (climbs, const Climb, each) {
            Remedy remedy = remedy_with(base->remedy, each->offer->changes->pdata[each->degree], arena);
            g_array_append_val(remedies, remedy);
        }
        const GPtrArray *tried = trials_run(round->trials, remedies);
        GArray *going_on = arena_array(arena, sizeof(Climb));
        for (guint i = 0; i < tried->len; i++) {
            Trial *trial = tried->pdata[i];
            Climb next = g_array_index(climbs, Climb, i);
            guint last = next.offer->changes->len - 1;
            note(round, trial);
            next.failures = is_nearer(trial, next.gap) ? 0 : next.failures + 1;
            next.gap = next.failures == 0 ? trial->gap : next.gap;
            if (trial_serves(trial) || next.degree == last || next.failures == patience[next.offer->kind])
                continue;
            next.degree = MIN(2 * next.degree + 1, last);
            g_array_append_val(going_on, next);
        }
        climbs = going_on;
    }
}

/* Where two limits bind alike, or several indices are stuck, no one setting shows a gain. */
static void try_settings_together(Round *round, const Trial *base, const GPtrArray *offers)
{
    for (int temporary = 0; temporary <= 1; temporary++) {
        for (int utmost = 0; utmost <= 1; utmost++) {
            Remedy remedy = base->remedy;
            EACH_POINTER (offers, const Offer, offer) {
                const Change *change = offer->changes->pdata[utmost ? offer->changes->len - 1 : 0];
                if (offer->kind == CHANGE_SETTING && (change->undoing != NULL) == temporary)
                    remedy = remedy_with(remedy, change, round->trials->arena);
            }
            if (round->serving->len == 0)
                note(round, trials_run_one(round->trials, remedy));
        }
    }
}

/* Moves that the balancer answers may stand if it is made more tolerant. */
static void try_moves_with_tolerance(Round *round, const Trial *base, const GPtrArray *offers)
{
    Trials *trials = round->trials;
    EACH_POINTER (offers, const Offer, offer) {
        if (offer->kind != CHANGE_MOVES || round->serving->len > 0)
            continue;
        const Trial *moved = trials_run_one(trials, remedy_with(base->remedy, offer->changes->pdata[0], trials->arena));
        GPtrArray *settings = arena_list(trials->arena);
        if (trial_mean(moved, "moves") > trial_mean(base, "moves") + ((Change *)offer->changes->pdata[0])->amount)
            examine_for_offers(trials, moved, CHANGE_SETTING, SYMPTOM_CHURN, settings);
        climb(round, moved, settings);
    }
}

static const Trial *if_it_serves(Trials *trials, Remedy remedy)
{
    Trial *trial = trials_run_one(trials, remedy);
    if (trial_serves(trial))
        examine_moves(trials, trial);
    return trial_serves(trial) ? trial : NULL;
}

/* By bisection, so a milder degree may serve too where more is not always better. */
static const Trial *mildest(Trials *trials, const Trial *trial, const Change *change)
{
    for (guint low = 0, high = change->degree; low < high;) {
        guint middle = (low + high) / 2;
        const Trial *milder =
            if_it_serves(trials, remedy_with(trial->remedy, change->offer->changes->pdata[middle], trials->arena));
        trial = milder ? milder : trial;
        low = milder ? low : middle + 1;
        high = milder ? middle : high;
    }
    return trial;
}

static const Trial *finish(Trials *trials, const Trial *trial)
{
    Remedy whole = trial->remedy;
    for (size_t i = whole.count; i-- > 0;) {
        const Trial *without = if_it_serves(trials, remedy_without(trial->remedy, i, trials->arena));
        trial = without && without->remedy.count + 1 == trial->remedy.count ? without : trial;
    }
    whole = trial->remedy;
    for (size_t i = 0; i < whole.count; i++)
        trial = mildest(trials, trial, whole.changes[i]);
    Remedy tidy = trial->remedy;
    tidy.puts_back = true;
    const Trial *put_back = remedy_temporary_settings(tidy) > 0 ? if_it_serves(trials, tidy) : NULL;
    return put_back ? put_back : trial;
}

static int by_size(const void *a, const void *b)
{
    const Trial *left = *(const Trial *const *)a, *right = *(const Trial *const *)b;
    return (int)remedy_amount(left->remedy, CHANGE_NODES) - (int)remedy_amount(right->remedy, CHANGE_NODES);
}

void descend(Trials *trials, unsigned kinds, GPtrArray *found)
{
    Round round = { trials, trials->untreated, arena_list(trials->arena) };
    GPtrArray *nodes = arena_list(trials->arena);
    if (kinds >> CHANGE_NODES & 1)
        examine_for_offers(trials, trials->untreated, CHANGE_NODES, 0, nodes);
    const Trial *base = NULL;
    for (int rounds = 0; rounds < MOST_ROUNDS && round.serving->len == 0 && round.nearest != base; rounds++) {
        base = round.nearest;
        GPtrArray *offers = arena_list(trials->arena);
        for (ChangeKind kind = 0; kind < CHANGE_NODES; kind++)
            if (kinds >> kind & 1)
                examine_for_offers(trials, base, kind, 0, offers);
        g_ptr_array_extend(offers, nodes, NULL, NULL);
        climb(&round, base, offers);
        try_settings_together(&round, base, offers);
        if (kinds >> CHANGE_SETTING & 1)
            try_moves_with_tolerance(&round, base, offers);
    }
    g_ptr_array_sort(round.serving, by_size);
    for (guint i = 0; i < MIN(round.serving->len, MOST_FINISHED); i++) {
        const Trial *finished = finish(trials, round.serving->pdata[i]);
        if (!g_ptr_array_find(found, finished, NULL))
            g_ptr_array_add(found, (void *)finished);
    }
}
