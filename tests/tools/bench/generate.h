/* The benchmark's lists of transfers. */
#pragma once

#include <glib.h>

enum { GENERATED_HOSTS = 1000 };

/* CSV text of 20,000 transfers between random hosts, with sizes log-uniform from 32 MB to 2 GB. The first 2,000 start
 * at once, and the rest arrive as a Poisson process. */
GString *generate_transfers(double arrivals_per_s, guint32 seed);
