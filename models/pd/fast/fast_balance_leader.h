/* balance-leader's round, over the visits of leader_visits.h.
 *
 * Skips: a draw whose slot's hint shows that it fails should_balance, and the rounds in which no draw could succeed.
 * Safe: the generator moves on as the draw would have moved it, and quotas fall as the rounds would have left them.
 * Invalidated by: nothing of its own, as it keeps nothing.
 */
#pragma once

#include "models/pd/fast/leader_visits.h"

Round leader_search_round(LeaderSearch *search, PdCluster *pd, uint32_t round);
