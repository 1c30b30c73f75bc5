#include "tests/tools/fidelity/link.h"

#include <sched.h>

#include "tests/tools/fidelity/commands.h"

static bool is_isolated;

bool link_isolate(void)
{
    is_isolated = unshare(CLONE_NEWNET) == 0;
    /* Packets must fit the token bucket, which is small so that a reply cannot pass in one burst. */
    if (is_isolated)
        COMMAND("ip", "link", "set", "lo", "up", "mtu", "4096");
    return is_isolated;
}

void link_limit(int kb_s)
{
    /* Anywhere else, this would slow the machine's own loopback. */
    g_assert(is_isolated);
    g_autofree char *rate = g_strdup_printf("%dbps", kb_s * 1024);
    if (kb_s > 0)
        COMMAND("tc", "qdisc", "add", "dev", "lo", "root", "tbf", "rate", rate, "burst", "8k", "latency", "1s");
    else
        COMMAND("tc", "qdisc", "del", "dev", "lo", "root");
}
