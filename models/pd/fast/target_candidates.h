/* The stores that balance-region could move a peer to, were tokens no object. Mostly they are few.
 *
 * A peer that is confined to its zone needs a target there, so each zone has its own bounds.
 */
#pragma once

#include "models/pd/schedulers/balancer.h"

typedef struct Shortlist Shortlist;

Shortlist *shortlist_new(void);
void shortlist_free(Shortlist *list);
/* The stores or their zones have changed. */
void shortlist_reset(Shortlist *list);
void shortlist_follow(Shortlist *list, const Pd *pd, NodeId store, const Standing *standing);

/* Looks at the targets' tokens. False if no source can pass the test against one that has them now. */
bool shortlist_survey(Shortlist *list, const Pd *pd);
/* After a survey: false if that store passes against none. */
bool shortlist_serves(const Shortlist *list, NodeId source, const Standing *standing);
/* After a survey: the targets later in the order that it passes against and may reach, lowest score first. */
void shortlist_targets(const Shortlist *list, const Pd *pd, NodeId source, GArray *targets);
