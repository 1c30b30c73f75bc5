/* balance-leader's round, over the visits of leader_visits.h.
 *
 * Skips: a draw whose slot's hint shows that it fails should_balance, the rounds that have only such draws, and those
 * in which no draw could succeed.
 * Safe: the generator moves on as the draw would have moved it, and quotas fall as the rounds would have left them.
 * Invalidated by: the end of the firing, as it keeps nothing longer.
 */
#pragma once

#include "models/pd/fast/leader_visits.h"

Round leader_search_round(LeaderSearch *search, PdCluster *pd, uint32_t round);
