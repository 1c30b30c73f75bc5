/* For a store that wants leaders: on which stores are the leaders that it could take over, scores aside.
 *
 * A new store follows few regions, so nearly all of balance-leader's draws from the other stores would be in vain. The
 * counts say which are not. They are kept only for the stores that have been asked about.
 */
#pragma once

#include "models/pd/pd.h"

/* All zeros: not kept. */
typedef struct {
    uint32_t *counts; /* by the leader's store */
    uint64_t *any;    /* a bit for each count above 0 */
} Handovers;

/* All but the scores and the state of the peer's store. */
bool handover_is_possible(const Pd *pd, const Peer *peer);

const uint64_t *handovers_to(Handovers *handovers, const Pd *pd, NodeId store);
void handovers_follow(Handovers *handovers, const Pd *pd, Peer *peer);
void handovers_drop(Handovers *handovers, Peer *peer);
void handovers_forget(Handovers *handovers);
