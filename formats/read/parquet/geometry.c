#include "formats/read/parquet/geometry.h"

#include "formats/io/byte_cursor.h"
#include "kernels/core/cells.h"

// ISO adds thousands to the type for further axes. PostGIS sets flags in its top bits instead.
enum { POINT = 1, TYPE_MASK = 0x0FFFFFFF, FLAG_REFERENCE_SYSTEM = 0x20000000 };

bool wkb_point_coordinate(Bytes shape, unsigned axis, double *coordinate) {
    ByteCursor cursor = {.rest = shape};
    const uint64_t byte_order = take_little_endian(&cursor, 1);
    const bool is_swapped = byte_order == 0;
    const uint32_t word = (uint32_t)take_little_endian(&cursor, 4);
    const uint32_t type = is_swapped ? __builtin_bswap32(word) : word;
    take_span(&cursor, type & FLAG_REFERENCE_SYSTEM ? 4 : 0);
    const Bytes position = take_span(&cursor, 2 * sizeof(double));
    if (cursor.failed || byte_order > 1 || (type & TYPE_MASK) % 1000 != POINT)
        return false;
    *coordinate = cell_number((CellType){CELL_FLOAT, sizeof(double), is_swapped},
                              position.data + axis * sizeof(double));
    return true;
}
