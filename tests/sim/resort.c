#include <criterion/criterion.h>

#include "sim/kernel/random.h"
#include "sim/util/ids.h"
#include "sim/util/resort.h"

/* The lowest byte only tells equal items apart. */
static int compare_keys(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    return ORDER_OF(*(const uint32_t *)left >> 8, *(const uint32_t *)right >> 8);
}

Test(resort, gives_the_stable_order_however_much_has_changed)
{
    g_autoptr(Random) random = random_new(1, "resort");
    for (uint32_t length = 1; length < 200; length++) {
        g_autoptr(GArray) list = ids_new();
        uint32_t one_changed_in = 1 + random_below(random, 30);
        for (uint32_t i = 0; i < length; i++)
            ids_add(list, (random_below(random, one_changed_in) == 0 ? random_below(random, length) : i) / 3 << 8 | i);
        g_autoptr(GArray) expected = g_array_copy(list);
        g_array_sort_with_data(expected, compare_keys, NULL);
        resort(list, sizeof(uint32_t), compare_keys, NULL);
        cr_assert_arr_eq(list->data, expected->data, length * sizeof(uint32_t), "a list of %u", length);
    }
}
