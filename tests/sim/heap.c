#include <criterion/criterion.h>

#include "sim/kernel/heap.h"
#include "sim/kernel/random.h"

enum { IDS = 100, ABSENT = 1000 };

Test(heap, the_top_is_the_least_after_any_mix_of_setting_and_removing)
{
    g_autoptr(Random) random = random_new(1, "heap");
    Heap heap = { 0 };
    int64_t keys[IDS] = { 0 };
    for (uint32_t id = 0; id < IDS; id++)
        keys[id] = ABSENT;
    for (uint32_t step = 0, least = 0; step < 5000; step++) {
        uint32_t id = step % 5 ? random_below(random, IDS) : least;
        keys[id] = random_below(random, 3) ? (int64_t)random_below(random, 40) - 20 : ABSENT;
        if (keys[id] == ABSENT)
            heap_remove(&heap, id);
        else
            heap_set(&heap, (HeapEntry){ .key = keys[id], .tie = IDS - id, .id = id });

        uint32_t count = 0;
        bool all_found = true;
        least = 0;
        for (id = 0; id < IDS; id++) {
            const HeapEntry *entry = heap_find(&heap, id);
            all_found &= keys[id] == (entry ? entry->key : ABSENT);
            count += keys[id] != ABSENT;
            least = keys[id] <= keys[least] ? id : least;
        }
        if (!all_found || heap.count != count || (count > 0 && heap.entries[0].id != least))
            cr_assert_fail("wrong after step %u", step);
    }
    heap_clear(&heap);
    cr_assert_null(heap_find(&heap, 0));
}
