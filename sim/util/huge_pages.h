/* Asks Linux for huge pages, which it gives by default only to those who ask. With them, a large cluster takes far
 * fewer page faults, and its random reads miss the TLB less. Where the kernel declines, only the speed differs.
 */
#pragma once

#include <glib.h>

/* An empty array that grows as any other. If the expected items take many megabytes, it has room for them in huge
 * pages. Room that is never written costs no memory. */
GArray *huge_pages_array_new(gboolean clear, guint item_bytes, size_t expected_items);
