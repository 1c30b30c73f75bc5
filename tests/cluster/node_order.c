/* The order and the names of the nodes are accidents of a scenario's text, and change no distribution. */
#include <criterion/criterion.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "analysis/metrics/metrics.h"
#include "sim/kernel/random.h"
#include "tests/support/sanitized.h"
#include "tests/support/simulate.h"

enum { NODES = 12, RACKS = 4, SEEDS = SANITIZED ? 10 : 40, FIGURES = 3 };

typedef enum { IN_BLOCKS, IN_TURN, SHUFFLED_AND_RENAMED, LISTINGS } Listing;

/* The same twelve machines each time: three to a rack, and one of each three with a larger disk. */
static void list_nodes(Listing listing, GString *yaml)
{
    uint32_t machines[NODES];
    for (uint32_t place = 0; place < NODES; place++)
        machines[place] = listing == IN_TURN ? place % RACKS * 3 + place / RACKS : place;
    g_autoptr(Random) random = random_new(1, "listing");
    if (listing == SHUFFLED_AND_RENAMED)
        random_shuffle(random, machines, NODES, sizeof *machines);
    g_string_append(yaml, "nodes:\n");
    for (uint32_t place = 0; place < NODES; place++)
        g_string_append_printf(yaml, "  - {name: %c%u, labels: {rack: r%u, machine: m%u}, disk: {capacity: %s}}\n",
                               listing == SHUFFLED_AND_RENAMED ? 'z' - (int)place : 'n', place, machines[place] / 3,
                               machines[place], machines[place] % 3 == 0 ? "1100gb" : "1tb");
}

/* Each listing has seeds of its own, so that the samples are independent. */
static void sample(const char *rest, Listing listing, const char *const *figures, double values[FIGURES][SEEDS])
{
    g_autoptr(GString) yaml = g_string_new(rest);
    list_nodes(listing, yaml);
    g_autoptr(Scenario) scenario = scenario_from(yaml->str, NULL);
    for (uint32_t i = 0; i < SEEDS; i++) {
        g_autoptr(Record) record = run_scenario(scenario, &(RunOptions){ .seed = 1 + i + SEEDS * listing }, NULL);
        cr_assert_not_null(record);
        for (int k = 0; k < FIGURES && figures[k]; k++)
            values[k][i] = metric_measure(metric_find(figures[k]), record).number;
    }
}

/* No two means are over four standard errors apart. */
static void expect_alike(const char *system, const char *start, const char *story, const char *const *figures)
{
    g_autofree char *rest = g_strdup_printf("system: %s\nstart: %s\n%s", system, start, story);
    double values[LISTINGS][FIGURES][SEEDS];
    for (Listing listing = 0; listing < LISTINGS; listing++)
        sample(rest, listing, figures, values[listing]);
    for (int k = 0; k < FIGURES && figures[k]; k++) {
        for (Listing listing = 0; listing < LISTINGS; listing++) {
            const double *one = values[listing][k];
            const double *other = values[(listing + 1) % LISTINGS][k];
            double means[] = { gsl_stats_mean(one, 1, SEEDS), gsl_stats_mean(other, 1, SEEDS) };
            double error = sqrt((gsl_stats_variance(one, 1, SEEDS) + gsl_stats_variance(other, 1, SEEDS)) / SEEDS);
            cr_expect(means[0] > 0 && fabs(means[0] - means[1]) <= 4 * error,
                      "%s is %g with listing %u, and %g with the next, in\n%s", figures[k], means[0], listing, means[1],
                      rest);
        }
    }
}

static void expect_alike_everywhere(const char *story, const char *const *figures)
{
    expect_alike("opensearch-2", "aged", story, figures);
    expect_alike("opensearch-2", "fresh", story, figures);
    expect_alike("elasticsearch-8", "aged", story, figures);
    expect_alike("pd", "aged", story, figures);
}

Test(node_order, changes_no_loss_of_data)
{
    expect_alike_everywhere("duration: 2m\n"
                            "data: [{name: d, count: 3, shards: 80, copies: 3, shard_size: 96mb}]\n"
                            "events: [{at: 1m, fail: {nodes: {rack: r0}}}]\n",
                            (const char *const[]){ "lost_shards", NULL });
}

Test(node_order, changes_no_recovery_and_no_rebalancing)
{
    expect_alike_everywhere("duration: 50m\n"
                            "data: [{name: d, count: 4, shards: 8, copies: 3, shard_size: 96mb}]\n"
                            "events:\n"
                            "  - {at: 1m, fail: {nodes: {machine: m1}}}\n"
                            "  - {after: recovered, add_nodes: {name: spare, count: 2}}\n",
                            (const char *const[]){ "recovery_time", "moves", "rebuilds" });
}
