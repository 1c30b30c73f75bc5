/* What a scheduler starts from when it is added during a run, and what a halt or a further store leaves as it was. */
#include "sim/util/each.h"
#include "tests/pd/scene.h"

#define LEADS "duration=1h; schedule.leader-schedule-limit=4"
#define EVICTS LEADS "; schedule.tolerant-size-ratio=1000"
#define SET(at, settings) "{at: " at ", set: {settings: {" settings "}}},"
#define EVICT(at, stores) SET(at, "schedulers.evict-leader-scheduler.stores: [" stores "]")
#define WITHOUT(type) "schedule.schedulers-v2=[{type: " type ", disable: true}]"
#define ADD(at, type) SET(at, "schedule.schedulers-v2: [{type: " type "}]")

/* How long after `at_s` the first move begins that does not begin before it. */
static double delay_after(const Record *record, double at_s)
{
    double first_s = INFINITY;
    EACH_ITEM (record->moves, const RecordMove, move)
        if (move->start_s >= at_s)
            first_s = MIN(first_s, move->start_s);
    return first_s - at_s;
}

#define expect_prompt(record, at_s) expect_between(delay_after(record, at_s), 0.009, 0.2)
#define expect_backed_off(record, at_s) expect_between(delay_after(record, at_s), 0.2, 5.1)

Test(added_schedulers, evict_leader_is_new_unless_it_keeps_a_store)
{
    const Record *record = PLAY("n-1.leaders=0", .regions = 20, .set = EVICTS, .events = EVICT("1m", "n-1"));
    expect_prompt(record, 60);
    record = PLAY("n-2.leaders=0", .regions = 20, .set = EVICTS,
                  .events = EVICT("1m", "n-1") EVICT("5m", "") EVICT("10m", "n-2"));
    expect_prompt(record, 600);
    record = PLAY("n-2.leaders=0", .regions = 20, .set = EVICTS, .events = EVICT("1m", "n-1") EVICT("10m", "n-2"));
    expect_prompt(record, 600);
    record =
        PLAY("n-3.leaders=20", .regions = 20, .set = EVICTS, .events = EVICT("1m", "n-1") EVICT("10m", "n-1, n-2"));
    expect_backed_off(record, 600);
}

Test(added_schedulers, a_balancer_that_had_backed_off_is_prompt_when_added_again)
{
#define REMOVE(at, type) SET(at, "schedule.schedulers-v2: [{type: " type ", disable: true}]")
#define LOWER_MARGIN SET("6m", "schedule.tolerant-size-ratio: 1")
    const Record *record = PLAY("", .regions = 30, .set = EVICTS,
                                .events = REMOVE("5m", "balance-leader") LOWER_MARGIN ADD("10m", "balance-leader"));
    expect_prompt(record, 600);
    record = PLAY("", .regions = 30,
                  .set = "duration=1h; schedule.region-schedule-limit=4; schedule.tolerant-size-ratio=1000",
                  .events = REMOVE("5m", "balance-region") LOWER_MARGIN ADD("10m", "balance-region"));
    expect_prompt(record, 600);
}

Test(added_schedulers, a_halt_keeps_the_timer)
{
    const Record *record = PLAY("", .regions = 30, .set = EVICTS,
                                .events = SET("5m", "schedule.halt-scheduling: true")
                                    LOWER_MARGIN SET("10m", "schedule.halt-scheduling: false"));
    expect_backed_off(record, 600);
}

Test(added_schedulers, the_label_scheduler_is_prompt)
{
    const Record *record = PLAY("n-1.leaders=0", .stores = 3, .node = "labels: {dc: [far, a, b]}", .regions = 4,
                                .set = EVICTS "; label-property.reject-leader.dc=far", .events = ADD("10m", "label"));
    expect_prompt(record, 600);
}

#define SLOW "{at: 1s, degrade: {nodes: n-1, disk: 5%}},"

Test(added_schedulers, evict_slow_store_does_not_wait_for_a_heartbeat)
{
    const Record *record = PLAY("n-1.leaders=0", .regions = 5, .set = EVICTS "; " WITHOUT("evict-slow-store"),
                                .events = SLOW ADD("1803s", "evict-slow-store"));
    expect_prompt(record, 1803);
}

Test(added_schedulers, evict_slow_store_lets_go_of_its_store_when_it_is_removed)
{
    PLAY("n-1.leaders=0", .regions = 60, .set = LEADS, .events = SLOW);
    const Record *record = PLAY("", .regions = 60, .set = LEADS, .events = SLOW REMOVE("30m", "evict-slow-store"));
    cr_expect_gt(final_node(record, "n-1")->leaders, 0);
}

Test(added_schedulers, the_hot_scheduler_needs_a_new_history)
{
#define HOT .regions = 12, .load = "writes: 10mb/s, growth: 0"
#define ALLOW SET("20m", "schedule.hot-region-schedule-limit: 4")
    const Record *record = PLAY("", HOT, .set = "duration=1h", .events = ALLOW);
    expect_between(delay_after(record, 1200), 0, 2);
    record = PLAY("", HOT, .set = "duration=1h; " WITHOUT("hot-region"), .events = ALLOW ADD("30m", "hot-region"));
    expect_between(delay_after(record, 1800), 270, 302);
    record = PLAY("", HOT, .set = "duration=1h",
                  .events = SET("20m", "schedulers.balance-hot-region-scheduler.history-sample-duration: 2m") ALLOW);
    expect_between(delay_after(record, 1200), 90, 122);
}
