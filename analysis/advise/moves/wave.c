#include "analysis/advise/moves/wave.h"

#include "models/cluster/advisor.h"
#include "models/cluster/policy.h"
#include "sim/util/each.h"

/* No throttle holds a manual move back. */
enum { MOST_ARRIVALS = 16, MOST_MOVES = 500 };

Wave wave_new(Cluster *cluster, Arena *scratch)
{
    return (Wave){ cluster, arena_array(scratch, sizeof(ManualMove)),
                   arena_alloc(scratch, cluster->shards->len, sizeof(bool)),
                   arena_alloc(scratch, cluster->nodes->len, sizeof(uint32_t)), scratch };
}

bool wave_has_room(const Wave *wave, NodeId to)
{
    return wave->moves->len < MOST_MOVES && wave->arrivals[to] < MOST_ARRIVALS && node_is_up(wave->cluster, to);
}

bool wave_allows(const Wave *wave, ManualMove move)
{
    const Cluster *cluster = wave->cluster;
    return move.from != move.to && !wave->has_moved[move.shard] && wave_has_room(wave, move.to) &&
           cluster->policy_type->advisor->may_move(cluster->policy, move.shard, move.from, move.to);
}

bool wave_add(Wave *wave, ManualMove move)
{
    Cluster *cluster = wave->cluster;
    g_autoptr(GString) refusal = g_string_new(NULL);
    wave->has_moved[move.shard] = true;
    if (!cluster->policy_type->move(cluster->policy, move.shard, move.from, move.to, refusal))
        return false;
    wave->arrivals[move.to]++;
    g_array_append_val(wave->moves, move);
    return true;
}

const Offer *wave_offer(const Wave *wave, SimTime at_ns, Arena *arena)
{
    if (wave->moves->len == 0)
        return NULL;
    const Cluster *cluster = wave->cluster;
    Offer *offer = offer_new(arena, CHANGE_MOVES, arena_printf(arena, "moves at %" G_GINT64_FORMAT, at_ns));
    Change *change = offer_add(offer, arena);
    change->amount = wave->moves->len;
    change->moves = g_array_append_vals(arena_array(arena, sizeof(ManualMove)), wave->moves->data, wave->moves->len);
    EACH_ITEM (wave->moves, const ManualMove, move) {
        const Shard *shard = cluster_shard(cluster, move->shard);
        const char *data = cluster_data(cluster, shard->data)->name;
        const char *from = cluster_node(cluster, move->from)->name, *to = cluster_node(cluster, move->to)->name;
        change_add_event(
            change, at_ns, EVENT_MOVE,
            json_pack("{ss sI ss ss}", "data", data, "shard", (json_int_t)shard->number, "from", from, "to", to));
        g_ptr_array_add(change->texts,
                        arena_printf(arena, "move %s/%u (%s) from %s to %s", data, shard->number,
                                     units_bytes(shard_disk_bytes(cluster, move->shard)).text, from, to));
    }
    return offer;
}
