/* Mistakes in `lifecycle`, `daily`, `trend` and `faults`. */
#include "tests/scenario/load.h"

#define YEAR "duration: 1y\nnodes: [{name: node, count: 4, labels: {rack: r1}}]\n"
#define DATA(keys) YEAR "data: [{name: logs, " keys "}]\n"
#define DAILY "lifecycle: {rollover: {max_age: 1d}}"
#define CREATED(timing, keys) YEAR "events: [{at: 1h, " timing "create_data: {name: logs, " keys "}}]"
#define FAULT(keys) YEAR "faults: [{" keys "}]"

Test(planning, a_lifecycle_is_checked)
{
    expect_refusals((const Refusal[]){
        { DATA("lifecycle: {wram: {}}"), "test.yaml:3:33: lifecycle: unknown key \"wram\"; did you mean \"warm\"?" },
        { DATA("lifecycle: {rollover: {}}"), "give max_age, max_size or max_primary_shard_size" },
        { DATA("lifecycle: {rollover: {max_age: 1d, min_index_age: 2d}}"), "mean the same; keep one" },
        { DATA("lifecycle: {rollover: {max_age: 0}}"), "must be above" },
        { DATA("lifecycle: {rollover: {max_age: 1m}}"), "roll over about 525600 times; the limit is 100000" },
        { DATA("lifecycle: {rollover: {max_size: 50}}") "workload: [{data: logs, writes: 1mb}]",
          "the limit is 100000" },
        { DATA("shards: 100000, " DAILY), "shards in all; the limit is 20000000" },
        { DATA("count: 2, " DAILY), "leave out `count` and `every`" },
        { CREATED("every: 1d, ", DAILY), "leave out `count` and `every`" },
        { DATA("shard_size: 1gb, " DAILY), "its data sets start empty" },
        { DATA(DAILY "}, {name: logs-7"), "could make a second \"logs-7\"" },
        { "nodes: [{name: n}]\ndata: [{name: logs, " DAILY "}]", "rollovers never end" },
        { DATA("lifecycle: {warm: {min_age: 7d}, cold: {min_age: 2d}}"),
          "cold: its min_age of 2d is less than that of warm" },
        { DATA("lifecycle: {delete: {}}"), "the key \"min_age\" is missing" },
        { DATA("lifecycle: {warm: {settings: {cluster.concurrent: 1}}}"), "a setting of the cluster" },
        { DATA("lifecycle: {age: 9d, delete: {min_age: 7d}}"), "would be deleted already" },
        { DATA("placement: [[node-1]], lifecycle: {age: 1d}"), "leave out `placement`" },
        { CREATED("", "lifecycle: {age: 1d}"), "only entries of `data` can have an age" },
        { CREATED("", "keep: 7d, " DAILY), "keep: with a lifecycle" },
        { 0 },
    });
}

Test(planning, the_shape_of_a_workload_is_checked)
{
    expect_refusals((const Refusal[]){
        { DATA("workload: {daily: 1.5}"), "expected {peak: 1.5, at: 14h}, or a list of levels" },
        { DATA("workload: {daily: {peak: 3}}"), "peak: 3 is too large: the limit is 2" },
        { DATA("workload: {daily: {peak: 2, at: 25h}}"), "at: 25h is too large" },
        { DATA("workload: {daily: [1, 2, 3, 4, 5]}"), "5 levels do not divide a day" },
        { DATA("workload: {daily: [0, 1]}"), "0 is too small" },
        { DATA("workload: {trend: 2}"), "expected a percentage" },
        { DATA("workload: {trend: -100%}"), "cannot fall by 100%" },
        { DATA("workload: {trend: {by: 50%, per: 1d}}"), "more than a million times over" },
        { 0 },
    });
}

Test(planning, faults_are_checked)
{
    expect_refusals((const Refusal[]){
        { FAULT("mtbf: 1y"), "the key \"mttr\" is missing" },
        { FAULT("mtbf: 0, mttr: 1h"), "mtbf: 0 is too small" },
        { FAULT("mtbf: {fixed: 1d, exponential: 1d}, mttr: 1h"),
          "give one of exponential, weibull, lognormal and fixed" },
        { FAULT("mtbf: {weibull: {mean: 1y, shape: 0}}, mttr: 1h"), "shape: 0 is too small" },
        { FAULT("mtbf: 1y, mttr: 1h, per: rak"), "did you mean \"rack\"?" },
        { FAULT("mtbf: 1y, mttr: {lognormal: {sigma: 1}}"), "give one of median and mean" },
        { FAULT("mtbf: {lognormal: {median: 50y, sigma: 3}}, mttr: 1h"), "lower the median or sigma" },
        { FAULT("mtbf: 1y, mttr: 1h, nodes: {random: 50%}"), "leave `random` out" },
        { FAULT("mtbf: 1y, mttr: 1h, nodes: {random: 1}"), "leave `random` out" },
        { FAULT("mtbf: 1m, mttr: 1m"), "about 1051200 times in all; the limit is 1000000" },
        { FAULT("name: a, mtbf: 1y, mttr: 1h}, {name: a, mtbf: 1y, mttr: 1h"), "already an entry called \"a\"" },
        { "nodes: [{name: n}]\nfaults: [{mtbf: 1y, mttr: 1h}]", "random faults never end" },
        { 0 },
    });
}
