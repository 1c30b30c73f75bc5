"""A table of the library's as numpy arrays."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.typing import NDArray

from ._library import ffi, items_at, lib, optional_text, text

_TYPES: dict[int, numpy.dtype[Any]] = {
    lib.SHARDSIM_COLUMN_DOUBLE: numpy.dtype(numpy.float64),
    lib.SHARDSIM_COLUMN_UINT32: numpy.dtype(numpy.uint32),
    lib.SHARDSIM_COLUMN_UINT64: numpy.dtype(numpy.uint64),
    lib.SHARDSIM_COLUMN_BOOL: numpy.dtype(numpy.bool_),
    lib.SHARDSIM_COLUMN_NAME: numpy.dtype(numpy.uint32),
}


class _Loan:
    """The base of an array, which keeps the owner of the memory alive."""

    def __init__(self, column: Any, owner: object) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "shape": (column.row_count,),
            "strides": (column.stride,),
            "typestr": _TYPES[column.type].str,
            "data": (int(ffi.cast("uintptr_t", column.first)), True),
        }


def _array(column: Any, owner: object) -> NDArray[Any]:
    values = numpy.asarray(_Loan(column, owner)) if column.row_count else numpy.empty(0, _TYPES[column.type])
    if column.type != lib.SHARDSIM_COLUMN_NAME:
        return values
    names = [optional_text(column.names[nth]) for nth in range(column.name_count)]
    return numpy.array([*names, None], dtype=object)[numpy.minimum(values, len(names))]


def columns(table: Any, owner: object) -> dict[str, NDArray[Any]]:
    return {text(column.name): _array(column, owner) for column in items_at(lib.shardsim_table_column_at, table)}
