#include "analysis/studies/runner/families.h"

#include "sim/util/each.h"

/* `shared` holds the pasts that several variants have. */
static const Junction *latest_shared(const Variant *variant, GHashTable *shared)
{
    const Junction *latest = NULL;
    EACH_ITEM (variant->junctions, const Junction, junction)
        if (g_hash_table_contains(shared, junction->past))
            latest = junction;
    return latest;
}

Family **families_find(const Variant *const *variants, size_t count, Arena *arena)
{
    GHashTable *seen = arena_table(arena), *shared = arena_table(arena), *by_past = arena_table(arena);
    for (size_t i = 0; i < count; i++)
        EACH_ITEM (variants[i]->junctions, const Junction, junction)
            if (!g_hash_table_add(seen, (char *)junction->past))
                g_hash_table_add(shared, (char *)junction->past);
    Family **families = arena_alloc(arena, count, sizeof(Family *));
    for (size_t i = 0; i < count; i++) {
        const Junction *junction = latest_shared(variants[i], shared);
        if (!junction)
            continue;
        families[i] = g_hash_table_lookup(by_past, junction->past);
        if (!families[i]) {
            Family family = { junction->first_event, .members = arena_array(arena, sizeof(size_t)) };
            families[i] = arena_copy(arena, &family, 1, sizeof family);
            g_hash_table_insert(by_past, (char *)junction->past, families[i]);
        }
        g_array_append_val(families[i]->members, i);
    }
    return families;
}
