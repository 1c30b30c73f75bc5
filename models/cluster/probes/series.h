/* Samples the cluster at an even interval, which doubles whenever the samples outgrow their budget.
 *
 * A short peak would fall between two such samples. So there is also one at each peak that the summary gives, and at
 * the first few events, starts and ends of copying. Every sample is a state that the cluster was really in.
 */
#pragma once

#include "models/cluster/cluster.h"

enum { SERIES_MOST_REGULAR = 512, SERIES_MOST_TIERS = 16 };

/* Why a sample is kept. There is one sample for each kind of peak, which gives way when a higher peak comes. */
typedef enum {
    SAMPLE_REGULAR,
    SAMPLE_EVENT,
    SAMPLE_COPYING,
    SAMPLE_PEAK_DISK_IO,
    SAMPLE_PEAK_NIC,
    SAMPLE_PEAK_DISK, /* of the first tier; the others follow, and then one for all the remaining nodes */
    SAMPLE_PURPOSES = SAMPLE_PEAK_DISK + SERIES_MOST_TIERS + 1
} SamplePurpose;

typedef struct {
    SimTime interval_ns;
    uint32_t most_missing, most_unavailable; /* since the last sample */
    double most_slowdown;                    /* likewise */
    uint32_t counts[SAMPLE_PURPOSES];
    double peaks[SAMPLE_PURPOSES];
    uint8_t purposes[2 * SERIES_MOST_REGULAR]; /* of each sample in the record */
    uint32_t marks_seen, limit;
    bool was_copying, is_closed;
} Series;

void series_start(Series *series);
/* Takes the samples due before `to_ns`, moving the clock to each. */
void series_sample_until(Series *series, const Cluster *cluster, SimTime to_ns, uint32_t limit);
/* A disk of that tier is `share` full, and may be about to get emptier. */
void series_note_disk(Series *series, const Cluster *cluster, uint32_t tier, double share);
/* Gives it to the samples that cover a part of that past time. */
void series_note_slowdown(Series *series, const Cluster *cluster, double from_s, double to_s, double slowdown);
/* Takes the last sample. */
void series_close(Series *series, const Cluster *cluster);
