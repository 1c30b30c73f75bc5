#include "tests/support/sums.h"

#include <math.h>

bool differ(double a, double b, double slack)
{
    return !(fabs(a - b) <= slack + 1e-9 * fmax(fabs(a), fabs(b)));
}

bool exceeds(double a, double b, double slack)
{
    return !(a <= b) && differ(a, b, slack);
}

char *sums_fault(const char *owner, const Sum *sums, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (differ(sums[i].kept, sums[i].recounted, sums[i].slack))
            return g_strdup_printf("%s of %s: %.3f, but a recount gives %.3f", sums[i].name, owner, sums[i].kept,
                                   sums[i].recounted);
    return NULL;
}

/* A new data set's first copies and catching up send bytes too, and are in no total. */
char *booking_fault(const Totals *totals, double open_bytes, double sent_bytes)
{
    if (exceeds(totals->moved_bytes + totals->rebuilt_bytes + totals->cancelled_bytes + open_bytes, sent_bytes, 1))
        return g_strdup_printf("the totals hold more than the %.0f bytes that were sent", sent_bytes);
    return NULL;
}
