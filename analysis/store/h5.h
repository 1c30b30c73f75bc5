/* The few HDF5 shapes that result files are made of: groups, attributes, and columns of numbers or texts.
 *
 * Files are built in memory, where a failure is our own mistake. Reading reports failure and prints nothing.
 * HDF5 serves one thread at a time: building an image takes the turn, and a reader takes it itself.
 */
#pragma once

#include <glib.h>
#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

/* Any open HDF5 object; negative if it could not be opened. */
typedef hid_t H5Handle;
void h5_close(H5Handle handle);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(H5Handle, h5_close, H5I_INVALID_HID)

/* Lasts until the end of its scope. Turns may nest. */
typedef GRecMutexLocker H5Turn;
H5Turn *h5_take_turn(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(H5Turn, g_rec_mutex_locker_free)

/* `columns` is 0 in a list. */
typedef struct {
    size_t rows, columns;
} H5Shape;

/* A file under construction. The same calls give the same bytes. */
typedef struct {
    H5Handle file;
    void *bytes;
    H5Turn *turn;
} H5Image;

/* Returns the image's file. Close all that is made in it before finishing. */
H5Handle h5_image_start(H5Image *image);
GBytes *h5_image_finish(H5Image *image);

H5Handle h5_create_group(H5Handle parent, const char *name);
/* `names` ends with NULL. The values count from 0. */
H5Handle h5_enum_type(hid_t base, const char *const *names);
void h5_set_text(H5Handle object, const char *name, const char *text);
void h5_set_number(H5Handle object, const char *name, uint32_t number);
/* Both return the new dataset. A NULL text is written as an empty one. */
H5Handle h5_write_numbers(H5Handle group, const char *name, hid_t type, H5Shape shape, const void *numbers);
H5Handle h5_write_texts(H5Handle group, const char *name, size_t count, const char *const *texts);

H5Handle h5_open(const char *path);
bool h5_has_signature(const char *path);
bool h5_text_equals(H5Handle object, const char *name, const char *text);
bool h5_get_number(H5Handle object, const char *name, uint32_t *number);
/* Fails too if the dataset claims more than its stored bytes could unpack to, or has lost a chunk. */
bool h5_get_shape(H5Handle dataset, H5Shape *shape);
/* The buffers have room for the dataset's shape. */
bool h5_read_numbers(H5Handle dataset, hid_t type, void *numbers);
bool h5_read_texts(H5Handle dataset, size_t count, const char **texts, GStringChunk *owner);
