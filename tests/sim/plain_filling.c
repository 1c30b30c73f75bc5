#include "tests/sim/plain_filling.h"

/* What each link can give each of its flows that is not frozen; INFINITY if it has none. */
static double *find_shares(const double *capacities, size_t link_count, const PlainFlow *flows, size_t flow_count)
{
    double *shares = g_memdup2(capacities, link_count * sizeof *capacities);
    g_autofree unsigned *rising = g_new0(unsigned, link_count);
    for (const PlainFlow *flow = flows; flow < flows + flow_count; flow++) {
        for (size_t i = 0; i < flow->link_count; i++) {
            shares[flow->links[i]] -= flow->rate;
            rising[flow->links[i]] += flow->bottleneck == LINK_NONE;
        }
    }
    for (size_t link = 0; link < link_count; link++)
        shares[link] = rising[link] ? shares[link] / rising[link] : INFINITY;
    return shares;
}

void plain_fill(const double *capacities, size_t link_count, PlainFlow *flows, size_t flow_count)
{
    for (PlainFlow *flow = flows; flow < flows + flow_count; flow++) {
        flow->rate = 0;
        flow->bottleneck = LINK_NONE;
    }
    for (;;) {
        g_autofree double *shares = find_shares(capacities, link_count, flows, flow_count);
        double least = INFINITY;
        for (size_t link = 0; link < link_count; link++)
            least = fmin(least, shares[link]);
        if (isinf(least))
            return;
        for (PlainFlow *flow = flows; flow < flows + flow_count; flow++) {
            for (size_t i = 0; i < flow->link_count && flow->bottleneck == LINK_NONE; i++) {
                if (shares[flow->links[i]] <= least * (1 + 1e-10)) {
                    flow->rate = least;
                    flow->bottleneck = flow->links[i];
                }
            }
        }
    }
}
