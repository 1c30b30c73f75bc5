#include "analysis/store/h5.h"

#include <string.h>

enum {
    CHUNK_BYTES = 256 * 1024,
    IMAGE_STEP_BYTES = 256 * 1024,
    MOST_UNPACKED_BYTES = 2048, /* below this a chunk index costs more than packing saves */
    DEFLATE_LEVEL = 1,
    BEST_DEFLATE_RATIO = 1032,
};

static hid_t must(hid_t result)
{
    g_assert(result >= 0);
    return result;
}

void h5_close(H5Handle handle)
{
    if (handle >= 0)
        H5Idec_ref(handle);
}

static H5Handle timeless_properties(hid_t class)
{
    H5Handle properties = must(H5Pcreate(class));
    must(H5Pset_obj_track_times(properties, false));
    return properties;
}

static void *grow_image(void *bytes, size_t size, G_GNUC_UNUSED H5FD_file_image_op_t operation,
                        G_GNUC_UNUSED void *image)
{
    return g_realloc(bytes, size);
}

static herr_t keep_image(void *bytes, G_GNUC_UNUSED H5FD_file_image_op_t operation, void *image)
{
    ((H5Image *)image)->bytes = bytes;
    return 0;
}

static void *share_image(void *image)
{
    return image;
}

static herr_t unshare_image(G_GNUC_UNUSED void *image)
{
    return 0;
}

H5Turn *h5_take_turn(void)
{
    static GRecMutex turn;
    return g_rec_mutex_locker_new(&turn);
}

H5Handle h5_image_start(H5Image *image)
{
    H5Turn *turn = h5_take_turn();
    g_auto(H5Handle) creation = timeless_properties(H5P_FILE_CREATE);
    g_auto(H5Handle) access = must(H5Pcreate(H5P_FILE_ACCESS));
    must(H5Pset_fapl_core(access, IMAGE_STEP_BYTES, false));
    /* The bytes are taken as the file closes: of an open file, HDF5 1.10 gives an image with a wrong checksum. */
    H5FD_file_image_callbacks_t callbacks = { .image_realloc = grow_image,
                                              .image_free = keep_image,
                                              .udata_copy = share_image,
                                              .udata_free = unshare_image,
                                              .udata = image };
    must(H5Pset_file_image_callbacks(access, &callbacks));
    /* The oldest format whose headers have checksums. */
    must(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    /* HDF5 first tries to load a file of this name, so it is one that cannot exist. */
    *image = (H5Image){ .file = must(H5Fcreate("/dev/null/in-memory", H5F_ACC_TRUNC, creation, access)), .turn = turn };
    return image->file;
}

GBytes *h5_image_finish(H5Image *image)
{
    /* Closing gives free space back, so only the superblock (version 2) knows where the file ends. */
    enum { END_ADDRESS_AT = 28 };
    must(H5Fclose(image->file));
    g_rec_mutex_locker_free(image->turn);
    g_assert(image->bytes);
    uint64_t size = 0;
    memcpy(&size, (const char *)image->bytes + END_ADDRESS_AT, sizeof size);
    return g_bytes_new_take(image->bytes, GUINT64_FROM_LE(size));
}

H5Handle h5_create_group(H5Handle parent, const char *name)
{
    g_auto(H5Handle) creation = timeless_properties(H5P_GROUP_CREATE);
    return must(H5Gcreate2(parent, name, H5P_DEFAULT, creation, H5P_DEFAULT));
}

H5Handle h5_enum_type(hid_t base, const char *const *names)
{
    H5Handle type = must(H5Tenum_create(base));
    for (uint64_t i = 0; names[i]; i++) {
        uint64_t value = i;
        must(H5Tconvert(H5T_NATIVE_UINT64, base, 1, &value, NULL, H5P_DEFAULT));
        must(H5Tenum_insert(type, names[i], &value));
    }
    return type;
}

/* Of fixed width, since HDF5 neither packs nor checksums texts of variable length. */
static H5Handle text_type(size_t width)
{
    H5Handle type = must(H5Tcopy(H5T_C_S1));
    must(H5Tset_size(type, width));
    must(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

static void set_attribute(H5Handle object, const char *name, hid_t type, const void *value)
{
    g_auto(H5Handle) space = must(H5Screate(H5S_SCALAR));
    g_auto(H5Handle) attribute = must(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    must(H5Awrite(attribute, type, value));
}

void h5_set_text(H5Handle object, const char *name, const char *text)
{
    g_auto(H5Handle) type = text_type(strlen(text) + 1);
    set_attribute(object, name, type, text);
}

void h5_set_number(H5Handle object, const char *name, uint32_t number)
{
    set_attribute(object, name, H5T_NATIVE_UINT32, &number);
}

/* Even parts, so that the last is not mostly padding. */
static size_t rows_per_chunk(size_t rows, size_t row_bytes)
{
    size_t chunks = rows * row_bytes / CHUNK_BYTES + 1;
    return MAX(1, (rows + chunks - 1) / chunks);
}

static H5Handle create_dataset(H5Handle group, const char *name, hid_t type, H5Shape shape)
{
    int rank = shape.columns ? 2 : 1;
    size_t row_bytes = H5Tget_size(type) * MAX(shape.columns, 1);
    g_auto(H5Handle) space = must(H5Screate_simple(rank, (hsize_t[]){ shape.rows, shape.columns }, NULL));
    g_auto(H5Handle) creation = timeless_properties(H5P_DATASET_CREATE);
    if (shape.rows * row_bytes > MOST_UNPACKED_BYTES) {
        must(H5Pset_chunk(creation, rank, (hsize_t[]){ rows_per_chunk(shape.rows, row_bytes), shape.columns }));
        if (H5Tget_class(type) == H5T_INTEGER && rank == 1)
            must(H5Pset_shuffle(creation));
        must(H5Pset_deflate(creation, DEFLATE_LEVEL));
    } else if (shape.rows > 0) {
        must(H5Pset_layout(creation, H5D_COMPACT));
    }
    return must(H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
}

H5Handle h5_write_numbers(H5Handle group, const char *name, hid_t type, H5Shape shape, const void *numbers)
{
    H5Handle dataset = create_dataset(group, name, type, shape);
    if (shape.rows > 0)
        must(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers));
    return dataset;
}

static H5Handle select_rows(H5Handle dataset, hsize_t first, hsize_t count)
{
    H5Handle space = H5Dget_space(dataset);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, NULL, &count, NULL);
    return space;
}

H5Handle h5_write_texts(H5Handle group, const char *name, size_t count, const char *const *texts)
{
    size_t width = 1;
    for (size_t i = 0; i < count; i++)
        if (texts[i])
            width = MAX(width, strlen(texts[i]) + 1);
    g_auto(H5Handle) type = text_type(width);
    H5Handle dataset = create_dataset(group, name, type, (H5Shape){ .rows = count });

    size_t block_rows = rows_per_chunk(count, width);
    g_autofree char *block = g_malloc(block_rows * width);
    for (size_t first = 0; first < count; first += block_rows) {
        hsize_t rows = MIN(block_rows, count - first);
        for (size_t i = 0; i < rows; i++)
            strncpy(block + i * width, texts[first + i] ? texts[first + i] : "", width);
        g_auto(H5Handle) in_memory = must(H5Screate_simple(1, &rows, NULL));
        g_auto(H5Handle) in_file = select_rows(dataset, first, rows);
        must(H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, block));
    }
    return dataset;
}

H5Handle h5_open(const char *path)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    g_auto(H5Handle) access = must(H5Pcreate(H5P_FILE_ACCESS));
    /* Result files are replaced, never changed, and a lock would fail on some network disks. */
    must(H5Pset_file_locking(access, false, true));
    /* HDF5 shares a file among all who open it through one driver, and refuses one whose settings differ from those of
     * the first, such as h5py in the same process. */
    must(H5Pset_fapl_stdio(access));
    return H5Fopen(path, H5F_ACC_RDONLY, access);
}

bool h5_has_signature(const char *path)
{
    return H5Fis_hdf5(path) > 0;
}

static bool get_attribute(H5Handle object, const char *name, hid_t type, void *value)
{
    g_auto(H5Handle) attribute = H5Aopen(object, name, H5P_DEFAULT);
    g_auto(H5Handle) space = H5Aget_space(attribute);
    return H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
}

bool h5_text_equals(H5Handle object, const char *name, const char *text)
{
    size_t width = strlen(text) + 2; /* room to see that the stored text is longer */
    g_auto(H5Handle) type = text_type(width);
    g_autofree char *stored = g_malloc0(width + 1);
    return get_attribute(object, name, type, stored) && strcmp(stored, text) == 0;
}

bool h5_get_number(H5Handle object, const char *name, uint32_t *number)
{
    return get_attribute(object, name, H5T_NATIVE_UINT32, number);
}

static herr_t read_packed_chunk(H5Handle dataset, const hsize_t *at, size_t bytes, uint32_t *skipped_filters)
{
    g_autofree void *packed = g_malloc(bytes);
#if H5_VERSION_GE(2, 0, 0)
    return H5Dread_chunk2(dataset, H5P_DEFAULT, at, skipped_filters, packed, &bytes);
#else
    return H5Dread_chunk(dataset, H5P_DEFAULT, at, skipped_filters, packed);
#endif
}

/* The index of a dataset's chunks has no checksum. HDF5 reads a chunk that it cannot find as zeros, and one that is
 * marked as not packed from beyond its buffer. */
static bool has_every_chunk(H5Handle dataset, H5Shape shape)
{
    g_auto(H5Handle) creation = H5Dget_create_plist(dataset);
    if (H5Pget_layout(creation) != H5D_CHUNKED)
        return true;
    g_auto(H5Handle) file = H5Iget_file_id(dataset);
    hsize_t chunk[2] = { 1, 1 }, file_bytes = 0;
    if (H5Pget_chunk(creation, 2, chunk) < 0 || H5Fget_filesize(file, &file_bytes) < 0)
        return false;
    for (hsize_t at[2] = { 0, 0 }; at[0] < shape.rows; at[0] += chunk[0]) {
        hsize_t bytes = 0;
        uint32_t skipped_filters = 0;
        if (H5Dget_chunk_storage_size(dataset, at, &bytes) < 0 || bytes == 0 || bytes > file_bytes)
            return false;
        if (read_packed_chunk(dataset, at, bytes, &skipped_filters) < 0 || skipped_filters != 0)
            return false;
    }
    return true;
}

bool h5_get_shape(H5Handle dataset, H5Shape *shape)
{
    g_auto(H5Handle) space = H5Dget_space(dataset);
    g_auto(H5Handle) type = H5Dget_type(dataset);
    int rank = H5Sget_simple_extent_ndims(space);
    hsize_t sizes[2] = { 0, 0 };
    if (rank < 1 || rank > 2 || H5Sget_simple_extent_dims(space, sizes, NULL) < 0 || sizes[0] > INT32_MAX)
        return false;
    *shape = (H5Shape){ sizes[0], sizes[1] };
    double bytes = (double)sizes[0] * (double)MAX(sizes[1], 1) * (double)H5Tget_size(type);
    return bytes <= (double)H5Dget_storage_size(dataset) * BEST_DEFLATE_RATIO && has_every_chunk(dataset, *shape);
}

bool h5_read_numbers(H5Handle dataset, hid_t type, void *numbers)
{
    return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers) >= 0;
}

bool h5_read_texts(H5Handle dataset, size_t count, const char **texts, GStringChunk *owner)
{
    g_auto(H5Handle) stored_type = H5Dget_type(dataset);
    size_t width = H5Tget_size(stored_type);
    if (width == 0)
        return false;
    g_auto(H5Handle) type = text_type(width);
    size_t block_rows = rows_per_chunk(count, width);
    g_autofree char *block = g_malloc(block_rows * width);
    for (size_t first = 0; first < count; first += block_rows) {
        hsize_t rows = MIN(block_rows, count - first);
        g_auto(H5Handle) in_memory = must(H5Screate_simple(1, &rows, NULL));
        g_auto(H5Handle) in_file = select_rows(dataset, first, rows);
        if (H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, block) < 0)
            return false;
        for (size_t i = 0; i < rows; i++) {
            block[(i + 1) * width - 1] = '\0';
            texts[first + i] = g_string_chunk_insert_const(owner, block + i * width);
        }
    }
    return true;
}
