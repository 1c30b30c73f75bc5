#include "models/pd/fast/hot/hot_rates.h"

/* With fewer, grouping a store's rows by kind costs more than it saves. */
enum { REGIONS_PER_KIND = 16 };

static bool are_alike(const HotRates *rates, HotRate a, const HotRate *b)
{
    bool same_requests = hot_rate_request_bytes(rates, &a) == hot_rate_request_bytes(rates, b);
    a.table = b->table;
    return same_requests && hot_rate_equals(&a, b);
}

void hot_rates_find_kinds(HotRates *rates)
{
    uint32_t regions = rates->rates->len;
    bool differ = rates->kinds->len != regions;
    uint32_t known = MIN(rates->kinds->len, regions);
    uint32_t *kinds = (uint32_t *)g_array_set_size(rates->kinds, regions)->data;
    const HotRate *all = hot_rate_of(rates, 0);
    uint32_t kind = 0;
    for (ShardId region = 0; region < regions;) {
        const HotRate first = all[region];
        do {
            differ |= region >= known || kinds[region] != kind;
            kinds[region++] = kind;
        } while (region < regions && hot_rate_equals(&first, &all[region]));
        kind += region < regions && !are_alike(rates, first, &all[region]);
    }
    rates->has_kinds = kind < regions / REGIONS_PER_KIND;
    rates->kinds_version += differ;
}
