#include "formats/read/hdf5/packing.h"

#include <stdlib.h>

// Leaves `value` alone where there is no such attribute.
static bool read_number(ArrayStore *store, const LayoutArray *array, const char *name,
                        double *value, Error *error) {
    NumberList numbers = {0};
    const bool ok = hdf5_read_attribute(store, array->array.path, name, &numbers, error);
    if (numbers.count > 0)
        *value = numbers.values[0];
    free(numbers.values);
    return ok;
}

// Only integers are scaled, since the scale_factor of a cosmologist's floats means something else.
static bool read_packing(ArrayStore *store, LayoutArray *array, Error *error) {
    ArrayPacking packing = {.scale = 1, .fill = NAN, .missing = NAN};
    if (!read_number(store, array, "_FillValue", &packing.fill, error) ||
        !read_number(store, array, "missing_value", &packing.missing, error) ||
        (array->array.dtype.kind != DTYPE_FLOAT &&
         (!read_number(store, array, "scale_factor", &packing.scale, error) ||
          !read_number(store, array, "add_offset", &packing.offset, error))))
        return error_prefix(error, "%s", array->array.path);
    array->packing = packing;
    array->is_packed = packing.scale != 1 || packing.offset != 0 || !isnan(packing.fill) ||
                       !isnan(packing.missing);
    return true;
}

bool hdf5_read_packings(ArrayStore *store, ArrayLayout *layout, Error *error) {
    for (size_t i = 0; i < layout->array_count; i++)
        if (layout->arrays[i].array.kind == ENTRY_NUMBERS &&
            !read_packing(store, &layout->arrays[i], error))
            return false;
    return true;
}
