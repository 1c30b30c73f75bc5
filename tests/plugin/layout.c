/* Plug-ins that were built against earlier headers have these numbers compiled in. Never change one. */
#include <criterion/criterion.h>

#include "include/shardsim/policy.h"

#define AT(type, member, offset) cr_expect_eq(offsetof(type, member), offset, #type "." #member " has moved")

Test(layout, version_1_stays_where_it_is, .disabled = sizeof(void *) != 8)
{
    AT(ShardsimCluster, reads_at_leader, 20);
    AT(ShardsimNode, serving, 48);
    AT(ShardsimNode, draining, 62);
    AT(ShardsimShard, data, 32);
    AT(ShardsimShard, copies, 56);
    AT(ShardsimCopy, replaces, 8);
    AT(Shardsim, set_timer, 64);
    AT(ShardsimEvent, tag, 16);
    AT(ShardsimQuestion, primary, 24);
    AT(ShardsimWeighing, data_copies, 28);
    AT(ShardsimPlugin, on_event, 32);
    AT(ShardsimPlugin, weight, 56);
    cr_expect(SHARDSIM_IDLE == 2 && SHARDSIM_LEAD == 4 && SHARDSIM_COPY_FAILED == 12);
}

/* Lists of parameters and figures are arrays, so the sizes of their rows count too. */
Test(layout, version_2_stays_where_it_is, .disabled = sizeof(void *) != 8)
{
    AT(ShardsimCluster, needs_majority, 21);
    AT(Shardsim, fail, 104);
    AT(ShardsimParameter, most, 32);
    AT(ShardsimPlugin, finish, 96);
    cr_expect(sizeof(ShardsimParameter) == 40 && sizeof(ShardsimFigure) == 16 && SHARDSIM_TEXT == 7);
}
