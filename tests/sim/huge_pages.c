#include <criterion/criterion.h>

#include "sim/util/huge_pages.h"

Test(huge_pages, an_array_starts_empty_and_outgrows_any_guess)
{
    enum { ITEMS = 5 << 20 };
    const size_t guesses[] = { 0, ITEMS / 2, G_MAXSIZE };
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++) {
        g_autoptr(GArray) array = huge_pages_array_new(TRUE, sizeof(int), guesses[i]);
        cr_assert_eq(array->len, 0);
        g_array_append_vals(array, &(int){ 7 }, 1);
        g_array_set_size(array, ITEMS);
        cr_assert_eq(g_array_index(array, int, 0), 7);
        cr_assert_eq(g_array_index(array, int, ITEMS - 1), 0);
    }
}
