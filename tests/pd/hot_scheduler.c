/* When regions count as hot, and which moves the hot-region scheduler makes. */
#include <criterion/criterion.h>

#include "models/pd/schedulers/hot_rank.h"
#include "sim/util/each.h"
#include "tests/pd/scene.h"
#include "tests/support/simulate.h"

static Record *scale_out_under(const char *writes)
{
    g_autofree char *yaml = g_strdup_printf("system: pd\nduration: 1h\nnodes: [{name: s, count: 3}]\n"
                                            "data: [{name: t, shards: 40, shard_size: 100mb}]\n"
                                            "workload: [{data: t, writes: %s, growth: 0}]\n"
                                            "settings: {schedule.hot-region-schedule-limit: 0}\n"
                                            "events: [{at: 10m, add_nodes: {name: new}}]\n",
                                            writes);
    return simulate(yaml);
}

Test(pd_hot, a_kibibyte_a_second_makes_every_region_hot_and_stops_both_balancers)
{
    g_autoptr(Record) cold = scale_out_under("39kb/s");
    cr_expect_gt(final_node(cold, "new")->copies, 25);
    g_autoptr(Record) hot = scale_out_under("41kb/s");
    cr_expect_eq(hot->totals.moves + hot->totals.leader_transfers, 0);
    cr_expect_not_null(find_mark(hot, LOG_FINDING, "100% of the regions count as hot"));
}

/* Equally written stores, and an idle one that joins after an hour. */
static Record *idle_store_joins(int stores, const char *history)
{
    g_autofree char *yaml =
        g_strdup_printf("system: pd\nduration: 2h\nnodes: [{name: s, count: %d}]\n"
                        "data: [{name: t, shards: %d, copies: 1, shard_size: 100mb}]\n"
                        "workload: [{data: t, writes: 10mb/s, growth: 0}]\n"
                        "settings: {schedulers.balance-hot-region-scheduler.history-sample-duration: %s,\n"
                        "           schedulers.balance-hot-region-scheduler.src-tolerance-ratio: 1.1}\n"
                        "events: [{at: 1h, add_nodes: {name: idle}}]\n",
                        stores, 8 * stores, history);
    return simulate(yaml);
}

Test(pd_hot, a_source_is_compared_with_the_mean_and_not_with_the_target)
{
    /* The busy stores are a fifth above the mean, or only a twelfth. */
    g_autoptr(Record) few = idle_store_joins(5, "5m");
    cr_expect_gt(final_node(few, "idle")->copies, 0);
    g_autoptr(Record) many = idle_store_joins(12, "5m");
    cr_expect_eq(many->totals.moves, 0);
}

Test(pd_hot, an_imbalance_must_be_five_minutes_old)
{
    g_autoptr(Record) with_history = idle_store_joins(5, "5m");
    const RecordMove *first = nth_move(with_history, MOVE_RELOCATION, 0);
    cr_expect(first->start_s >= 3600 + 270 && first->start_s <= 3600 + 330, "%g", first->start_s);
    cr_expect_not_null(strstr(first->reason, "hot-region (write-peer)"));
    g_autoptr(Record) without = idle_store_joins(5, "0s");
    cr_expect_lt(nth_move(without, MOVE_RELOCATION, 0)->start_s, 3600 + 30);
}

#define WRITTEN .regions = 12, .load = "writes: 10mb/s, growth: 0"
#define SPREADS "duration=1h; schedule.hot-region-schedule-limit=4"

/* Each of them must have gone with its peer. */
static int leads_moved_with_written_peers(const Record *record)
{
    int count = 0;
    EACH_ITEM (record->moves, const RecordMove, move) {
        if (move->kind != MOVE_LEADER || !strstr(move->reason, "write-peer"))
            continue;
        bool follows = false;
        EACH_ITEM (record->moves, const RecordMove, peer)
            follows |= peer->kind == MOVE_RELOCATION && peer->shard == move->shard && peer->from == move->from &&
                       peer->to == move->to;
        cr_expect(follows, "at %g s the lead does not go where the peer went", move->start_s);
        count++;
    }
    return count;
}

Test(pd_hot, a_leader_that_is_moved_for_its_writes_keeps_the_lead)
{
    cr_expect_gt(leads_moved_with_written_peers(PLAY("", WRITTEN, .set = SPREADS)), 0);
}

Test(pd_hot, a_store_that_may_not_lead_is_sent_only_followers)
{
    const Record *record =
        PLAY("n-4.leaders=0", WRITTEN, .set = SPREADS "; schedulers.evict-leader-scheduler.stores=n-4");
    cr_expect_gt(record->totals.moves, 0);
    leads_moved_with_written_peers(record);
}

/* Reads and writes both ask for one lead to go from s-1 to s-3. If each sent one, the two stores would change places.
 */
Test(pd_hot, a_pending_move_counts_for_reads_and_for_writes)
{
    expect_run("system: pd\nduration: 2h\nnodes: [{name: s, count: 3}]\n"
               "data: [{name: t, shard_size: 100mb, placement: [[s-1, s-2, s-3], [s-1, s-2, s-3], [s-1, s-2, s-3],\n"
               "        [s-2, s-1, s-3], [s-2, s-1, s-3], [s-3, s-1, s-2]]}]\n"
               "workload: [{data: t, writes: 4mb/s, reads: 8mb/s, growth: 0}]\n",
               "outcome=settled leader_transfers=1");
}

static void expect_of_the_cycle(const char *override, const char *claims)
{
    g_autofree char *yaml = NULL;
    cr_assert(g_file_get_contents(SOURCE_DIR "/tests/cases/pd-real/reads-against-writes.yaml", &yaml, NULL, NULL));
    g_autoptr(Scenario) scenario = scenario_from(yaml, (const char *[]){ override, NULL });
    g_autoptr(Record) record = simulate_scenario(scenario, scenario->seed);
    expect_claims(record, claims);
}

Test(pd_hot, reads_and_writes_can_undo_each_others_moves_as_in_pd)
{
    expect_of_the_cycle(NULL, "outcome=cycling moves=23");
    expect_of_the_cycle("schedulers.balance-hot-region-scheduler.forbid-rw-type=read", "outcome=settled");
    expect_of_the_cycle("schedulers.balance-hot-region-scheduler.src-tolerance-ratio=1.2", "outcome=settled");
}

static int score_of(double heavy, double light, double load, double pending)
{
    Scoring scoring = hot_scoring(true, 0.95, 100);
    Bands bands = hot_bands(&scoring, (Level){ heavy, heavy - pending, heavy, INFINITY },
                            (Level){ light, light, light, INFINITY }, false);
    return hot_score(&bands, load);
}

Test(pd_hot, a_move_scores_by_how_even_it_leaves_the_two_stores)
{
    /* Between 20,000 and 10,000, loads from 4,615 to 5,385 leave them within 5%. */
    cr_expect_eq(score_of(20000, 10000, 5000, 0), 3);
    cr_expect_eq(score_of(20000, 10000, 4600, 0), 2);
    cr_expect_eq(score_of(20000, 10000, 5400, 0), 1);
    cr_expect_eq(score_of(20000, 10000, 150, 0), 0);
    cr_expect_eq(score_of(20000, 10000, 6290, 0), -1);
    cr_expect_eq(score_of(20000, 10000, 6400, 0), -2);
    cr_expect_eq(score_of(20000, 19000, 500, 0), 0, "already balanced");
    cr_expect_eq(score_of(20000, 10000, 3000, 2100), 0, "too much is pending");
    cr_expect_eq(score_of(20000, 0, 20000, 0), -2, "a store's only hot region");
}

Test(pd_hot, great_dec_ratio_sets_the_aims_of_both_dimensions)
{
    /* The setting; then balanced and nearly balanced, in the first dimension and in the second. */
    static const double rows[][5] = { { 0.95, 0.95, 0.9, 0.9, 0.8 },
                                      { 0.85, 0.85, 0.75, 0.75, 0.65 },
                                      { 0.7, 0.7, 0.6, 0.7, 0.6 } };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        for (int dim = 0; dim < 2; dim++) {
            Scoring scoring = hot_scoring(dim == 0, rows[i][0], 100);
            cr_expect_float_eq(scoring.balanced, rows[i][1 + 2 * dim], 1e-12);
            cr_expect_float_eq(scoring.nearly_balanced, rows[i][2 + 2 * dim], 1e-12);
        }
    }
}
