/* Loops over GLib's arrays, which must not grow meanwhile. Each declares `name` as a pointer to `Type`. */
#pragma once

#include <glib.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_ITEM(array, Type, name)                                                                                   \
    for (Type *name = (Type *)(array)->data; name && name < (Type *)(array)->data + (array)->len; name++)

#define EACH_POINTER(array, Type, name)                                                                                \
    for (Type **name##_slot = (Type **)(array)->pdata, *name = NULL;                                                   \
         name##_slot && name##_slot < (Type **)(array)->pdata + (array)->len && (name = *name##_slot, TRUE);           \
         name##_slot++)
// NOLINTEND(bugprone-macro-parentheses)
