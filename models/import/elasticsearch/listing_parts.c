/* Tables of other shards in one file, as of _cat/shards/logs and _cat/shards/users, are parts of one list. With the
 * same shards they are of two moments. */

#include "models/import/elasticsearch/elastic.h"
#include "sim/util/each.h"

static bool share_a_primary(const Listing *first, const Listing *second)
{
    g_autoptr(GHashTable) shards = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const Listing *listing = first; listing; listing = listing == first ? second : NULL) {
        EACH_ITEM (listing->copies, const ListedCopy, copy)
            if (copy->is_primary && !g_hash_table_add(shards, g_strdup_printf("%u %s", copy->shard, copy->index)))
                return true;
    }
    return false;
}

static bool share_a_node(const Elastic *elastic, const Listing *first, const Listing *second)
{
    const json_t *nodes = json_object_get(elastic->traits[TRAIT_NODE], first->file);
    EACH_ITEM (second->copies, const ListedCopy, copy) {
        const char *node = copy->node;
        if (node && json_object_get(nodes, node))
            return true;
    }
    return false;
}

void elastic_join_parts(Elastic *elastic, const Dump *dump)
{
    Listing *last = &g_array_index(elastic->listings, Listing, elastic->listings->len - 1);
    Listing *before = elastic->listings->len > 1 ? last - 1 : NULL;
    if (!before || before->is_partial || !dump_is_beside(dump, before->file) || !share_a_node(elastic, before, last) ||
        share_a_primary(before, last))
        return;
    for (int i = 0; i < TRAITS; i++) {
        json_object_update(json_object_get(elastic->traits[i], before->file),
                           json_object_get(elastic->traits[i], last->file));
        json_object_del(elastic->traits[i], last->file);
    }
    imported_note(elastic->imported, "%s lists other shards than %s, so the two are read as one table", last->file,
                  before->file);
    before->is_rounded |= last->is_rounded;
    g_array_append_vals(before->copies, last->copies->data, last->copies->len);
    g_array_set_size(elastic->listings, elastic->listings->len - 1);
}
