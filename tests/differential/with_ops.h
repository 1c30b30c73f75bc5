/* Runs of Elasticsearch and OpenSearch with another table of steps than the program's. */
#pragma once

#include "models/cluster/run.h"
#include "models/elasticsearch/routing/routing_allocation.h"

#define PICK(random, list) (list)[random_below(random, G_N_ELEMENTS(list))]

Record *run_with_ops(const Scenario *scenario, uint64_t seed, const AllocatorOps *ops);
/* With this, the records must be the same to the last bit. */
AllocatorOps rule_on_the_same_clock(void);
/* As under fast_ops. */
void expect_same_record(const char *yaml, uint64_t seed, const AllocatorOps *ops);
/* For the scenario that `write` draws from the seed, against rule_on_the_same_clock. */
void expect_record_of_rule(char *(*write)(uint64_t seed), uint64_t seed);
/* The same for the first so many seeds, or for those that SHARDSIM_SEEDS names. */
void expect_records_of_rule(char *(*write)(uint64_t seed), uint64_t quick_sample);
