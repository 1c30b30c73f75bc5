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
    uint32_t count = rates->rates->len;
    bool differ = rates->kinds->len != count;
    uint32_t known = MIN(rates->kinds->len, count);
    uint32_t *kinds = (uint32_t *)g_array_set_size(rates->kinds, count)->data;
    const HotRate *all = hot_rate_of(rates, 0);
    uint32_t kind = 0;
    for (RateId id = 0; id < count;) {
        const HotRate first = all[id];
        do {
            differ |= id >= known || kinds[id] != kind;
            kinds[id++] = kind;
        } while (id < count && hot_rate_equals(&first, &all[id]));
        kind += id < count && !are_alike(rates, first, &all[id]);
    }
    rates->has_kinds = kind < count / REGIONS_PER_KIND;
    rates->kinds_version += differ;
}
