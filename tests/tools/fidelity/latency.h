/* What clients feel while a shard moves over a slow link that they share. */
#pragma once

/* Prints the times of requests that arrive at random, without a recovery and at several recovery rates. */
void measure_latency(void);
