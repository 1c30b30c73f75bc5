#include "models/pd/fast/hot/hot_rates.h"

/* With fewer, grouping a store's rows by kind costs more than it saves. */
enum { REGIONS_PER_KIND = 16 };

static bool are_alike(const HotRates *rates, HotRate a, const HotRate *b)
{
    bool same_requests = hot_rate_request_bytes(rates, &a) == hot_rate_request_bytes(rates, b);
    a.table = b->table;
    return same_requests && hot_rate_equals(&a, b);
}

/* The end of the equal rates that start at `first`. */
static RateId end_of_run(const HotRate *all, RateId first, uint32_t count)
{
    enum { AT_ONCE = 64 };
    RateId last = first;
    while (last + AT_ONCE < count && hot_rates_equal(&all[last], &all[last + 1], AT_ONCE))
        last += AT_ONCE;
    while (last + 1 < count && hot_rate_equals(&all[last], &all[last + 1]))
        last++;
    return last + 1;
}

void hot_rates_find_kinds(HotRates *rates)
{
    uint32_t count = rates->rates->len;
    bool differ = rates->kinds->len != count;
    uint32_t *kinds = (uint32_t *)g_array_set_size(rates->kinds, count)->data;
    const HotRate *all = hot_rate_of(rates, 0);
    uint32_t kind = 0;
    for (RateId first = 0, end = 0; first < count; first = end) {
        end = end_of_run(all, first, count);
        /* The kinds rise, so those between two that are right are right too. */
        differ = differ || kinds[first] != kind || kinds[end - 1] != kind;
        for (RateId id = first; differ && id < end; id++)
            kinds[id] = kind;
        kind += end < count && !are_alike(rates, all[first], &all[end]);
    }
    rates->has_kinds = kind < count / REGIONS_PER_KIND;
    rates->kinds_version += differ;
}
