#include "analysis/store/columns.h"

#include <string.h>

static const size_t cell_sizes[] = {
    [FIELD_REAL] = sizeof(double),   [FIELD_UINT32] = sizeof(uint32_t), [FIELD_UINT64] = sizeof(uint64_t),
    [FIELD_FLAG] = sizeof(uint8_t),  [FIELD_CHOICE] = sizeof(uint8_t),  [FIELD_TEXT] = sizeof(char *),
    [FIELD_INDEX] = sizeof(int32_t), [FIELD_DERIVED] = sizeof(double),
};

static H5Handle number_type(const RecordField *field)
{
    /* h5py reads an enum with these names as bool. */
    static const char *const flag_names[] = { "FALSE", "TRUE", NULL };
    if (field->type == FIELD_FLAG || field->type == FIELD_CHOICE)
        return h5_enum_type(H5T_NATIVE_INT8, field->choices ? field->choices : flag_names);
    const hid_t types[] = {
        [FIELD_REAL] = H5T_NATIVE_DOUBLE,    [FIELD_UINT32] = H5T_NATIVE_UINT32,
        [FIELD_UINT64] = H5T_NATIVE_UINT64,  [FIELD_INDEX] = H5T_NATIVE_INT32, /* RECORD_NONE reads as -1 */
        [FIELD_DERIVED] = H5T_NATIVE_DOUBLE,
    };
    return H5Tcopy(types[field->type]);
}

static size_t line_count(Grid grid)
{
    return grid.shape.columns ? grid.shape.rows : 1;
}

static char *new_cells(Grid grid, const RecordField *field)
{
    return g_malloc0_n(grid.shape.rows * MAX(grid.shape.columns, 1) + 1, cell_sizes[field->type]);
}

static void store_cell(char *cell, const RecordField *field, const Record *record, const char *row)
{
    const void *member = row + field->offset;
    if (field->type == FIELD_DERIVED)
        *(double *)cell = field->derive(record, (const Sample *)row);
    else if (field->type == FIELD_CHOICE)
        *cell = (char)*(const uint32_t *)member;
    else if (field->type == FIELD_REAL)
        *(double *)cell = *(const double *)member;
    else if (field->type == FIELD_UINT32 || field->type == FIELD_INDEX)
        *(uint32_t *)cell = *(const uint32_t *)member;
    else
        memcpy(cell, member, cell_sizes[field->type]);
}

static void write_column(H5Handle group, Grid grid, const RecordField *field, const Record *record)
{
    size_t size = cell_sizes[field->type];
    g_autofree char *cells = new_cells(grid, field);
    for (size_t line = 0; line < line_count(grid); line++)
        for (size_t i = 0; i < grid.lines[line].count; i++)
            store_cell(cells + (line * grid.shape.columns + i) * size, field, record,
                       grid.lines[line].first + i * grid.table->row_size);

    if (field->type == FIELD_TEXT) {
        h5_close(h5_write_texts(group, field->name, grid.shape.rows, (const char *const *)cells));
        return;
    }
    g_auto(H5Handle) type = number_type(field);
    g_auto(H5Handle) dataset = h5_write_numbers(group, field->name, type, grid.shape, cells);
    if (unit_symbol(field->unit))
        h5_set_text(dataset, "units", unit_symbol(field->unit));
    if (field->target)
        h5_set_text(dataset, "index_into", field->target->path);
}

static bool is_needless(Grid grid, const RecordField *field)
{
    return field->sparse &&
           (grid.shape.rows == 0 || (field->type == FIELD_REAL && grid.shape.rows == 1 &&
                                     isnan(G_STRUCT_MEMBER(double, grid.lines->first, field->offset))));
}

void columns_write(H5Handle file, Grid grid, const Record *record)
{
    if (is_needless(grid, grid.table->fields))
        return;
    g_auto(H5Handle) group = h5_create_group(file, grid.table->path);
    for (const RecordField *field = grid.table->fields; field->name; field++)
        if (!is_needless(grid, field))
            write_column(group, grid, field, record);
}

static H5Handle open_column(H5Handle file, const RecordTable *table, const RecordField *field)
{
    g_autofree char *path = g_strconcat(table->path, "/", field->name, NULL);
    return H5Dopen2(file, path, H5P_DEFAULT);
}

static bool is_left_out(H5Handle file, const RecordTable *table, const RecordField *field)
{
    g_autofree char *path = g_strconcat(table->path, "/", field->name, NULL);
    return field->optional &&
           (H5Lexists(file, table->path, H5P_DEFAULT) == 0 || H5Lexists(file, path, H5P_DEFAULT) == 0);
}

bool columns_shape(H5Handle file, const RecordTable *table, H5Shape *shape)
{
    *shape = (H5Shape){ 0 };
    if (is_left_out(file, table, table->fields))
        return true;
    g_auto(H5Handle) dataset = open_column(file, table, table->fields);
    return h5_get_shape(dataset, shape);
}

/* How many values a flag, a choice or an index can have. */
static size_t value_count(const RecordField *field, const Record *record)
{
    if (field->target)
        return table_rows(field->target, record).count;
    return field->choices ? g_strv_length((char **)field->choices) : 2;
}

static bool load_cell(char *row, const RecordField *field, const char *cell, size_t values)
{
    void *member = row + field->offset;
    if (field->type == FIELD_CHOICE || field->type == FIELD_FLAG) {
        if ((uint8_t)*cell >= values)
            return false;
    } else if (field->type == FIELD_INDEX) {
        uint32_t index = *(const uint32_t *)cell;
        if (index >= values && index != RECORD_NONE)
            return false;
    }
    if (field->type == FIELD_CHOICE)
        *(uint32_t *)member = (uint8_t)*cell;
    else
        memcpy(member, cell, cell_sizes[field->type]);
    return true;
}

static bool read_cells(H5Handle dataset, Grid grid, const RecordField *field, Record *record, char *cells)
{
    if (field->type == FIELD_TEXT)
        return h5_read_texts(dataset, grid.shape.rows, (const char **)cells, record->texts);
    g_auto(H5Handle) type = number_type(field);
    return h5_read_numbers(dataset, type, cells);
}

static bool fill_with_nulls(Grid grid, const RecordField *field)
{
    for (size_t line = 0; line < line_count(grid); line++)
        for (size_t i = 0; i < grid.lines[line].count; i++)
            G_STRUCT_MEMBER(double, grid.lines[line].first + i * grid.table->row_size, field->offset) = NAN;
    return true;
}

static bool read_column(H5Handle file, Grid grid, const RecordField *field, Record *record)
{
    if (is_left_out(file, grid.table, field))
        return field->type != FIELD_REAL || fill_with_nulls(grid, field); /* others stay as the record has them */
    g_auto(H5Handle) dataset = open_column(file, grid.table, field);
    H5Shape shape = { 0 };
    if (!h5_get_shape(dataset, &shape) || shape.rows != grid.shape.rows || shape.columns != grid.shape.columns)
        return false;
    g_autofree char *cells = new_cells(grid, field);
    if (!read_cells(dataset, grid, field, record, cells))
        return false;
    size_t values = value_count(field, record);
    for (size_t line = 0; line < line_count(grid); line++)
        for (size_t i = 0; i < grid.lines[line].count; i++)
            if (!load_cell(grid.lines[line].first + i * grid.table->row_size, field,
                           cells + (line * shape.columns + i) * cell_sizes[field->type], values))
                return false;
    return true;
}

bool columns_read(H5Handle file, Grid grid, Record *record)
{
    if (is_left_out(file, grid.table, grid.table->fields))
        return true;
    for (const RecordField *field = grid.table->fields; field->name; field++)
        if (field->type != FIELD_DERIVED && !read_column(file, grid, field, record))
            return false;
    return true;
}
