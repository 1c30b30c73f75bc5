/* The slow, obvious versions of the model's short cuts. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"
#include "models/record/record.h"

/* For Profile.balance. It shares only the deciders, the routing table and the seed's draws with the real one. */
void plain_balance(Allocator *allocator);
/* The plain balancer decides, but does not say why, nor what held it back: so this takes those out of a record. */
void plain_forget_reasons(Record *record);

/* For PolicyType.look_ahead: the disk monitor takes every tick. */
void plain_look_ahead(void *policy, SimTime next_ns);
