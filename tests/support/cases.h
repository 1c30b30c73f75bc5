/* Judges a folder of cases: each NAME.yaml, by its `expect` lines and by NAME.want.json if there is one.
 *
 * A want file may have `metrics` (sampled from the real allocator), `observed` (one run of a real cluster), `nodes`
 * (ranges at the end), `placement` (a shard's last nodes) and `first_start` (when copying begins).
 */
#pragma once

#include <stdint.h>

/* Runs seeds 1 to `seeds` of each case in the folder, with `overrides` as for scenario_from. Returns a line for each
 * disagreement, so "" if all agree; the caller frees it. A folder without cases fails the test. */
char *cases_disagreements(const char *folder, uint32_t seeds, const char *const *overrides);
