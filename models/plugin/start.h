/* Time 0 under a whole policy. The cluster has a plug-in attached, and no copies yet. */
#pragma once

#include "models/plugin/session.h"

/* Gives it the same placement as the policy that it is compared with. */
void start_like_stock(Cluster *cluster);

/* For a plug-in that has `place`: first the copies that shards want, and the data that has a placement... */
void start_as_given(Cluster *cluster);
/* ...and then the rest. */
void start_as_placed(Session *session);
