#include "analysis/advise/examine.h"

#include "analysis/advise/moves/wave.h"
#include "analysis/advise/offers/offers.h"
#include "models/cluster/advisor.h"
#include "models/cluster/policy.h"
#include "sim/util/each.h"

typedef enum { PLAN_UNBLOCKING, PLAN_CHEAPLY, PLAN_WITH_COUNTS_KEPT, PLAN_FREELY, PLANS } Plan;

typedef struct Look Look;
struct Look {
    Trials *trials;
    const Trial *trial;
    size_t seed_index;
    void (*inspect)(Look *look, Cluster *cluster);
    bool at_start; /* and not at the end */
    unsigned symptoms;
    Plan plan;
    GPtrArray *offers;

    SimTime first_busy_ns, last_busy_ns;
    bool is_busy, found_undone;
};

static void observe(const Cluster *cluster, void *context)
{
    Look *look = context;
    if (look->is_busy || cluster->open_transfers > 0) {
        look->first_busy_ns = MIN(look->first_busy_ns, cluster_now(cluster));
        look->last_busy_ns = cluster_now(cluster);
    }
    look->is_busy = cluster->open_transfers > 0;
}

static void inspect(Cluster *cluster, void *context)
{
    Look *look = context;
    if (look->inspect)
        look->inspect(look, cluster);
}

/* The first seed on which a line fails, or else the first. */
static size_t telling_seed(const Trials *trials, const Trial *trial)
{
    EACH_ELEMENT (trial->summaries, summary)
        if (aim_gap(trials->aim, summary) > 0)
            return summary_index;
    return 0;
}

/* NULL after an error. */
static Record *take_look(Look *look)
{
    Trials *trials = look->trials;
    g_autoptr(Scenario) scenario = trials->error ? NULL : trials_load(trials, look->trial->remedy, &trials->error);
    if (!scenario)
        return NULL;
    look->first_busy_ns = SIM_NEVER;
    RunOptions options = { .seed = trials->first_seed + look->seed_index,
                           .observe = observe,
                           .inspect = inspect,
                           .stop_ns = look->at_start ? 0 : SIM_NEVER,
                           .context = look,
                           .watch = runner_watch(trials->runner) };
    g_auto(UpstreamWorker) worker = { 0 };
    trials->runs++;
    return upstream_run(trials->original->upstream, &worker, scenario, &options, &trials->error);
}

static void look_once(Look *look)
{
    Record *record = take_look(look);
    g_clear_pointer(&record, record_free);
}

/* When the event is over. That is known only for one that happens once, at a given time. */
static SimTime end_of(const EventSpec *event, const Cluster *cluster)
{
    if (event->start != START_AT || event->times != 1 || event->kind == EVENT_ROLLING_RESTART)
        return cluster_now(cluster);
    return sim_after(event->at_ns, event->for_ns == SIM_NEVER ? 0 : event->for_ns);
}

static Moments moments_of(const Look *look, const Cluster *cluster)
{
    const Scenario *scenario = cluster->scenario;
    SimTime first_ns = look->first_busy_ns, last_ns = look->last_busy_ns;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++) {
        if (!event->is_remedy && (event->start == START_AT || event == scenario->events))
            first_ns = MIN(first_ns, event->at_ns);
        last_ns = MAX(last_ns, end_of(event, cluster));
    }
    /* A minute or more lets the system read the disks again. */
    SimTime rest_ns = last_ns == 0 ? SIM_SECOND : sim_after(last_ns / SIM_MINUTE * SIM_MINUTE, 2 * SIM_MINUTE);
    return (Moments){ first_ns == SIM_NEVER ? 0 : MAX(first_ns / SIM_MINUTE - 1, 0) * SIM_MINUTE,
                      look->is_busy || rest_ns >= scenario->duration_ns ? SIM_NEVER : rest_ns };
}

static Offering offering_of(const Look *look, Cluster *cluster)
{
    return (Offering){ look->trials->aim.scenario, cluster, moments_of(look, cluster), look->offers,
                       look->trials->arena };
}

static void find_settings(Look *look, Cluster *cluster)
{
    Offering offering = offering_of(look, cluster);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    aim_list_nodes(look->trials->aim, json_array_get(look->trial->summaries, look->seed_index), named);
    offer_settings(&offering, look->symptoms, named);
}

static void find_nodes(Look *look, Cluster *cluster)
{
    Offering offering = offering_of(look, cluster);
    offer_nodes(&offering);
}

static void find_moves(Look *look, Cluster *cluster)
{
    SimTime at_ns = look->at_start ? SIM_SECOND : moments_of(look, cluster).rest_ns;
    if (at_ns == SIM_NEVER || !cluster->policy_type->advisor)
        return;
    g_autoptr(Arena) scratch = arena_new();
    Wave wave = wave_new(cluster, scratch);
    if (look->plan == PLAN_UNBLOCKING)
        wave_unblock(&wave);
    else if (look->plan == PLAN_CHEAPLY)
        wave_even_out_cheaply(&wave, look->trials->aim);
    else
        wave_even_out(&wave, look->trials->aim, look->plan == PLAN_WITH_COUNTS_KEPT);
    const Offer *offer = wave_offer(&wave, at_ns, look->trials->arena);
    if (offer)
        g_ptr_array_add(look->offers, (void *)offer);
}

/* Moves at the start can forestall what moves at the end could only mend, such as a peak. */
static void plan_moves(Look look)
{
    bool has_history = look.trials->aim.scenario->event_count > 0 || trial_copied_bytes(look.trial) > 0;
    bool may_start = has_history && remedy_amount(look.trial->remedy, CHANGE_MOVES) == 0;
    for (Plan plan = 0; plan < PLANS; plan++) {
        if (plan == PLAN_CHEAPLY && trial_copies(look.trial) > MOST_COPIES_SEARCHED)
            continue;
        unsigned wanted = plan == PLAN_UNBLOCKING ? SYMPTOM_STUCK | SYMPTOM_FULL : SYMPTOM_UNEVEN;
        for (int at_start = 0; look.symptoms & wanted && at_start <= may_start; at_start++) {
            Look own = look;
            own.plan = plan;
            own.at_start = at_start;
            look_once(&own);
        }
    }
}

void examine_for_offers(Trials *trials, const Trial *trial, ChangeKind kind, unsigned symptoms, GPtrArray *offers)
{
    static void (*const finders[CHANGE_KINDS])(Look *, Cluster *) = {
        [CHANGE_MOVES] = find_moves, [CHANGE_SETTING] = find_settings, [CHANGE_NODES] = find_nodes
    };
    EACH_ELEMENT (trial->summaries, summary)
        symptoms |= aim_symptoms(trials->aim, summary);
    Look look = { trials, trial, telling_seed(trials, trial), finders[kind], .symptoms = symptoms, .offers = offers };
    if (kind == CHANGE_MOVES)
        plan_moves(look);
    else
        look_once(&look);
}

/* Whether the moves bring the shard to that node more often than they take it away. */
static bool is_last_stop(const GArray *moves, const ManualMove *move)
{
    int arrivals = 0;
    EACH_ITEM (moves, const ManualMove, other)
        if (other->shard == move->shard)
            arrivals += (other->to == move->to) - (other->from == move->to);
    return arrivals > 0;
}

static void find_undone(Look *look, Cluster *cluster)
{
    Remedy remedy = look->trial->remedy;
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(ManualMove));
    for (size_t i = 0; i < remedy.count; i++)
        if (remedy.changes[i]->moves)
            g_array_append_vals(moves, remedy.changes[i]->moves->data, remedy.changes[i]->moves->len);
    EACH_ITEM (moves, const ManualMove, move)
        look->found_undone |= move->shard < cluster->shards->len && move->to < cluster->nodes->len &&
                              cluster_shard(cluster, move->shard)->data != ID_NONE && node_is_up(cluster, move->to) &&
                              !copy_on(cluster, move->shard, move->to) && is_last_stop(moves, move);
}

void examine_moves(Trials *trials, Trial *trial)
{
    if (trial->moves_examined || remedy_amount(trial->remedy, CHANGE_MOVES) == 0)
        return;
    trial->moves_examined = true;
    for (size_t seed_index = 0; seed_index < trials->seeds && !trial->harm; seed_index++) {
        Look look = { trials, trial, seed_index, .inspect = find_undone };
        look_once(&look);
        if (look.found_undone)
            trial->harm = "the balancer undoes a move";
    }
}

GPtrArray *examine_for_findings(Trials *trials, const Trial *trial)
{
    GPtrArray *texts = arena_list(trials->arena);
    g_autoptr(Record) record = take_look(&(Look){ trials, trial, .seed_index = telling_seed(trials, trial) });
    for (guint i = 0; record && i < record->log->len; i++) {
        const LogEntry *entry = &g_array_index(record->log, LogEntry, i);
        if (entry->kind == LOG_FINDING || entry->kind == LOG_REFUSAL)
            g_ptr_array_add(texts, arena_text(trials->arena, entry->text));
    }
    return texts;
}
