/* pd-ctl store limit. */
#include <math.h>

#include "models/pd/config/settings.h"
#include "models/pd/requests/acts.h"
#include "sim/util/ids.h"

/* pd-ctl refuses more for `all`. */
#define MOST_FOR_ALL 200.0
/* storelimit.Unlimited, which PD gives a store that is being deleted. */
#define UNLIMITED 1e8

typedef struct {
    double add, remove;
} Limits;

static double own_number(SettingList own, const char *key, double otherwise)
{
    const SettingValue *value = settings_find(own, key);
    return value && !isnan(value->number) ? value->number : otherwise;
}

static double default_limit(const Node *node)
{
    return g_strcmp0(node_label(node, "engine"), "tiflash") == 0 ? DEFAULT_TIFLASH_STORE_LIMIT : DEFAULT_STORE_LIMIT;
}

static Limits limits_of(const Console *console, NodeId id, SettingList own, double common)
{
    const Node *node = cluster_node(console->cluster, id);
    double add = own_number(own, STORE_LIMIT_KEY, isnan(common) ? default_limit(node) : common);
    return (Limits){ add, ids_contain(console->drained, id) ? UNLIMITED : own_number(own, REMOVE_LIMIT_KEY, add) };
}

static Quantity rate_text(double rate)
{
    return units_number("%.15g", rate);
}

/* `present` is what the store has already, or NAN. */
static void limit_store(const Console *console, NodeId node, Limits limits, double present, Procedure *procedure,
                        Part part)
{
    if (limits.add == present && limits.remove == present)
        return;
    const char *store = pd_ctl_store(console, node, procedure, part);
    Instruction *command =
        procedure_add(procedure, part, "Give %s its %s.", cluster_node(console->cluster, node)->name,
                      ids_contain(console->drained, node) ? "limits, with none on losing peers, as it "
                                                            "is being deleted"
                                                          : "own limits");
    if (limits.add == limits.remove) {
        pd_ctl_change(command, "store limit %s %s", store, rate_text(limits.add).text);
        return;
    }
    if (limits.add != present)
        pd_ctl_change(command, "store limit %s %s add-peer", store, rate_text(limits.add).text);
    if (limits.remove != present)
        pd_ctl_change(command, "store limit %s %s remove-peer", store, rate_text(limits.remove).text);
}

/* `all` also reaches stores with limits of their own, and those that are being deleted. */
void command_limit_stores(const Console *console, const SettingValue *limit, Procedure *procedure, Part part)
{
    double common = isnan(limit->number) ? DEFAULT_STORE_LIMIT : limit->number;
    if (common <= MOST_FOR_ALL)
        pd_ctl_change(procedure_add(procedure, part, "Set the peers that each store may gain, and lose, in a minute."),
                      "store limit all %s", rate_text(common).text);
    else
        procedure_add(procedure, part, "pd-ctl takes a store limit above %g for one store at a time.", MOST_FOR_ALL);
    for (NodeId id = 0; id < console->cluster->nodes->len; id++) {
        const Node *node = cluster_node(console->cluster, id);
        if (node->state != NODE_REMOVED && node->spec->holds_data)
            limit_store(console, id, limits_of(console, id, node->settings, limit->number),
                        common <= MOST_FOR_ALL ? common : NAN, procedure, part);
    }
}

void command_limit_store(const Console *console, NodeId node, SettingList own, Procedure *procedure, Part part)
{
    double common = console_find(console, STORE_LIMIT_KEY)->number;
    limit_store(console, node, limits_of(console, node, own, common), NAN, procedure, part);
}

/* The default that `all` leaves behind does not outlast PD's leader in every version. */
void command_limit_new_store(const Console *console, NodeId node, Procedure *procedure)
{
    double common = console_find(console, STORE_LIMIT_KEY)->number;
    limit_store(console, node, limits_of(console, node, cluster_node(console->cluster, node)->settings, common),
                isnan(common) ? default_limit(cluster_node(console->cluster, node)) : NAN, procedure, PART_ACTION);
}
