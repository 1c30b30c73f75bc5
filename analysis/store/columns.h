/* A table of the record as an HDF5 group, with one dataset for each field. */
#pragma once

#include "analysis/store/fields.h"
#include "analysis/store/h5.h"

/* A list is one line of rows. A grid has a line for each of its shape's rows, padded with zeros to its columns. */
typedef struct {
    const RecordTable *table;
    H5Shape shape;
    const RecordRows *lines;
} Grid;

void columns_write(H5Handle file, Grid grid, const Record *record);

/* The shape of the table's first column. */
bool columns_shape(H5Handle file, const RecordTable *table, H5Shape *shape);
/* Fills the grid's rows. Fails if a column is missing that is not optional, has another shape or holds a value out of
 * range. */
bool columns_read(H5Handle file, Grid grid, Record *record);
