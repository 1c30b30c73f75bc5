/* The incremental solver against plain progressive filling, while flows and capacities change at random. */
#include <criterion/criterion.h>

#include "sim/bandwidth/sharing.h"
#include "sim/kernel/random.h"
#include "tests/sim/plain_filling.h"

enum { MOST_LINKS = 40, MOST_FLOWS = 60, MOST_PATH = 6, SEEDS = 200, STEPS = 150 };

/* Criterion sends a message for every assertion, which is too slow here. The seeds are fixed, so a rerun repeats it. */
#define CHECK(world, condition)                                                                                        \
    do {                                                                                                               \
        if (!(condition))                                                                                              \
            cr_assert_fail("seed %u: %s; repeat with: ctest -R sim", (world)->seed, #condition);                       \
    } while (0)

/* The plain side. A flow's place in `flows` is its tag. */
typedef struct {
    unsigned seed;
    Random *random;
    uint32_t link_count;
    double capacities[MOST_LINKS];
    PlainFlow flows[MOST_FLOWS];
} World;

/* Even links are never infinite, and every path has one. Odd seeds draw round numbers, which make ties. */
static double draw_capacity(World *world, LinkId link)
{
    uint32_t chance = random_below(world->random, 20);
    if (chance == 0)
        return 0;
    if (chance < 6 && link % 2 == 1)
        return INFINITY;
    return world->seed % 2 ? 1e6 * (1 + random_below(world->random, 4)) : random_lognormal(world->random, 1e7, 2);
}

static World world_start(unsigned seed)
{
    World world = { .seed = seed, .random = random_new(seed, "world") };
    world.link_count = MOST_PATH + 2 * random_below(world.random, (MOST_LINKS - MOST_PATH) / 2);
    for (LinkId link = 0; link < world.link_count; link++)
        world.capacities[link] = draw_capacity(&world, link);
    return world;
}

static void draw_path(World *world, PlainFlow *flow)
{
    LinkId all[MOST_LINKS] = { 0 };
    for (LinkId link = 0; link < world->link_count; link++)
        all[link] = link;
    random_shuffle(world->random, all, world->link_count, sizeof *all);
    *flow = (PlainFlow){ .link_count = 1 + random_below(world->random, MOST_PATH) };
    bool finite = false;
    for (size_t i = 0; i < flow->link_count; i++) {
        flow->links[i] = all[i];
        finite |= all[i] % 2 == 0;
    }
    flow->links[0] -= !finite;
}

static LinkId change_capacity(World *world)
{
    LinkId link = random_below(world->random, world->link_count);
    world->capacities[link] = draw_capacity(world, link);
    return link;
}

static bool close_to(double value, double expected)
{
    return fabs(value - expected) <= 1e-9 * expected;
}

typedef struct {
    World world;
    Bandwidth *bandwidth;
    FlowId ids[MOST_FLOWS];
    double bytes[MOST_FLOWS];
    double sent[MOST_FLOWS];
    SimTime now_ns;
    unsigned finished;
} Trial;

static void make_change(Trial *trial)
{
    World *world = &trial->world;
    uint32_t chance = random_below(world->random, 10);
    uint32_t tag = random_below(world->random, MOST_FLOWS);
    PlainFlow *flow = &world->flows[tag];
    if (chance < 3) {
        LinkId link = change_capacity(world);
        bandwidth_set_capacity(trial->bandwidth, link, world->capacities[link]);
    } else if (flow->link_count == 0) {
        draw_path(world, flow);
        trial->bytes[tag] = 1e6 * random_below(world->random, 8);
        trial->sent[tag] = 0;
        trial->ids[tag] = bandwidth_start_flow(trial->bandwidth, flow->links, flow->link_count, trial->bytes[tag], tag);
    } else if (chance < 6) {
        bandwidth_stop_flow(trial->bandwidth, trial->ids[tag]);
        *flow = (PlainFlow){ 0 };
    }
}

static void check_rates(const Trial *trial)
{
    const World *world = &trial->world;
    double loads[MOST_LINKS] = { 0 };
    uint32_t bound_by[LINK_KINDS] = { 0 };
    for (size_t tag = 0; tag < MOST_FLOWS; tag++) {
        const PlainFlow *flow = &world->flows[tag];
        if (flow->link_count == 0)
            continue;
        CHECK(world, close_to(bandwidth_flow_rate(trial->bandwidth, trial->ids[tag]), flow->rate));
        bound_by[flow->bottleneck % LINK_KINDS] += flow->rate > 0;
        for (size_t i = 0; i < flow->link_count; i++)
            loads[flow->links[i]] += flow->rate;
    }
    for (LinkId link = 0; link < world->link_count; link++) {
        CHECK(world, close_to(bandwidth_link_rate(trial->bandwidth, link), loads[link]));
        CHECK(world, bandwidth_link_rate(trial->bandwidth, link) <= world->capacities[link] * (1 + 1e-9));
    }
    for (unsigned kind = 0; kind < LINK_KINDS; kind++)
        CHECK(world, bandwidth_flows_bound_by(trial->bandwidth, kind) == bound_by[kind]);
}

/* Moves on to the next finish or a little less, and checks that the flows which end are those with nothing left. */
static void pass_time(Trial *trial)
{
    World *world = &trial->world;
    SimTime wait_ns = random_below(world->random, 300) * SIM_MILLISECOND;
    wait_ns = MIN(wait_ns, bandwidth_next_finish(trial->bandwidth) - trial->now_ns);
    CHECK(world, wait_ns >= 0);
    trial->now_ns += wait_ns;
    for (size_t tag = 0; tag < MOST_FLOWS; tag++)
        trial->sent[tag] += world->flows[tag].rate * sim_seconds(wait_ns);
    for (uint64_t tag = 0; bandwidth_take_finished(trial->bandwidth, trial->now_ns, &tag); trial->finished++) {
        CHECK(world, world->flows[tag].rate > 0);
        CHECK(world, fabs(trial->sent[tag] - trial->bytes[tag]) < 0.01 + 2e-9 * world->flows[tag].rate);
        world->flows[tag] = (PlainFlow){ 0 };
    }
    for (size_t tag = 0; tag < MOST_FLOWS; tag++)
        if (world->flows[tag].link_count > 0)
            CHECK(world, fabs(bandwidth_flow_sent(trial->bandwidth, trial->ids[tag], trial->now_ns) -
                              trial->sent[tag]) < 0.01);
}

Test(bandwidth_random, rates_bottlenecks_and_finishes_match_plain_filling)
{
    unsigned finished = 0;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        Trial trial = { .world = world_start(seed), .bandwidth = bandwidth_new() };
        World *world = &trial.world;
        for (LinkId link = 0; link < world->link_count; link++)
            bandwidth_add_link(trial.bandwidth, world->capacities[link], link % LINK_KINDS);
        for (unsigned step = 0; step < STEPS; step++) {
            for (uint32_t left = random_below(world->random, step % 20 ? 4 : 60); left > 0; left--)
                make_change(&trial);
            bandwidth_solve(trial.bandwidth, trial.now_ns);
            plain_fill(world->capacities, world->link_count, world->flows, MOST_FLOWS);
            check_rates(&trial);
            pass_time(&trial);
        }
        finished += trial.finished;
        bandwidth_free(trial.bandwidth);
        random_free(world->random);
    }
    cr_assert_gt(finished, 10 * SEEDS);
}

static void change_sharing(World *world, Sharing *sharing)
{
    FlowId id = random_below(world->random, MOST_FLOWS);
    PlainFlow *flow = &world->flows[id];
    if (random_below(world->random, 4) == 0) {
        LinkId link = change_capacity(world);
        sharing_set_capacity(sharing, link, world->capacities[link]);
    } else if (flow->link_count == 0) {
        draw_path(world, flow);
        sharing_add_flow(sharing, id, flow->links, flow->link_count);
    } else {
        sharing_remove_flow(sharing, id);
        *flow = (PlainFlow){ 0 };
    }
}

/* No known input makes the repair give up, so it is cut short here. */
Test(bandwidth_random, refilling_completes_a_repair_that_was_cut_short)
{
    unsigned refills = 0;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        World world = world_start(seed);
        Sharing sharing = { 0 };
        for (LinkId link = 0; link < world.link_count; link++)
            sharing_add_link(&sharing, world.capacities[link]);
        for (unsigned step = 0; step < STEPS; step++) {
            change_sharing(&world, &sharing);
            change_sharing(&world, &sharing);
            if (!sharing_repair(&sharing, step % 8)) {
                sharing_refill(&sharing);
                refills++;
            }
            plain_fill(world.capacities, world.link_count, world.flows, MOST_FLOWS);
            for (FlowId id = 0; id < MOST_FLOWS; id++) {
                if (world.flows[id].link_count == 0)
                    continue;
                CHECK(&world, close_to(sharing.flows[id].rate, world.flows[id].rate));
                CHECK(&world, sharing.flows[id].bottleneck == world.flows[id].bottleneck);
            }
        }
        sharing_clear(&sharing);
        random_free(world.random);
    }
    cr_assert_gt(refills, 10 * SEEDS);
}
