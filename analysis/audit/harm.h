/* What a failure did, read from its run's summary, and how failures are ranked by that. */
#pragma once

#include "analysis/audit/audit.h"

/* A time without an end is INFINITY. */
typedef struct {
    double lost_shards; /* with those that lost their quorum */
    double stranded_copies, barred_copies;
    double write_blocked_s;
    double recovery_s; /* of this failure, though the scenario may have had a longer one */
    double rebuild_s;  /* the same for the copies that did come back */
    double peak_disk;
    bool is_recovering; /* the run ended before it could tell whether the copies come back */
} Harm;

/* What the scenario itself had lost by the moment of the failure. */
typedef struct {
    double shards, quorums, copies;
} EarlierLosses;

/* Adds them to the summary, so that its harm leaves them out. */
void harm_note_earlier_losses(json_t *summary, EarlierLosses losses);

Harm harm_of(const json_t *summary);
/* Negative if the first is worse: by data lost, then copies stranded, writes blocked and the time to recover. */
int harm_compare(const json_t *one, const json_t *other);
AuditVerdict harm_verdict(const json_t *summary, const Audit *audit);
