#include "models/pd/fast/hot/hot_rates.h"

/* With fewer, grouping a store's rows by kind costs more than it saves. */
enum { REGIONS_PER_KIND = 16 };

/* The keys follow from the bytes and the request size. */
static bool are_alike(const HotRates *rates, const HotRate *a, const HotRate *b)
{
    return a->bytes_s == b->bytes_s && a->old_bytes_s == b->old_bytes_s && a->since == b->since &&
           (a->table == b->table || hot_rate_request_bytes(rates, a) == hot_rate_request_bytes(rates, b));
}

void hot_rates_find_kinds(HotRates *rates)
{
    uint32_t regions = rates->rates->len;
    bool differ = rates->kinds->len != regions;
    uint32_t known = MIN(rates->kinds->len, regions);
    uint32_t *kinds = (uint32_t *)g_array_set_size(rates->kinds, regions)->data;
    const HotRate *all = hot_rate_of(rates, 0);
    uint32_t kind = 0;
    for (ShardId region = 0; region < regions; region++) {
        if (region > 0 && !are_alike(rates, &all[region - 1], &all[region]))
            kind++;
        if (region >= known || kinds[region] != kind) {
            kinds[region] = kind;
            differ = true;
        }
    }
    rates->has_kinds = kind < regions / REGIONS_PER_KIND;
    rates->kinds_version += differ;
}
