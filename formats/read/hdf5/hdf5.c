#include "formats/read/hdf5/hdf5.h"

#include <stdlib.h>

#include "formats/read/hdf5/layouts.h"
#include "formats/read/hdf5/packing.h"

#define HDF5_MAGIC "\x89HDF\r\n\x1A\n"

// The signature may follow a block of the user's own, whose size is a power of two.
bool hdf5_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    enum { SMALLEST_BLOCK = 512, LARGEST_BLOCK = 16 << 10 };
    (void)options;
    if (!source_starts_with(source, bytes_of(HDF5_MAGIC), matches, error))
        return false;
    const Bytes file = source_window(source);
    // MATLAB's files are such, but their arrays are transposed.
    if (source_is_mapped(source) && !bytes_start_with(file, "MATLAB"))
        for (size_t at = SMALLEST_BLOCK; at <= LARGEST_BLOCK && at < file.size; at *= 2)
            *matches |= bytes_start_with(bytes_after(file, at), HDF5_MAGIC);
    return true;
}

// pandas joins a frame's columns into blocks by their types, and keeps their names elsewhere.
static bool refuse_pandas_store(ArrayStore *store, Error *error) {
    EntryList groups = {0};
    StoreEntry block = {0}, index = {0};
    const bool ok = store->list(store, "", &groups, error) &&
                    (groups.count == 0 ||
                     (store_find_in(store, groups.items[0].path, "block0_items", &block, error) &&
                      store_find_in(store, groups.items[0].path, "_i_table", &index, error)));
    free(groups.items);
    return ok && ((block.kind == ENTRY_ABSENT && index.kind == ENTRY_ABSENT) ||
                  error_set(error, "this is a pandas or PyTables store, whose columns are not read "
                                   "by name: save the data frame with to_parquet(), or name one of "
                                   "its arrays with --dataset"));
}

static bool find_layout(const LayoutRequest *request, ArrayLayout *layout, Error *error) {
    static KnownLayout *const LAYOUTS[] = {snapshot_layout, h5md_layout, anndata_layout};
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++) {
        bool matches = false;
        const bool ok = LAYOUTS[i](request, layout, &matches, error);
        if (!ok || matches)
            return ok;
    }
    return (request->dataset || refuse_pandas_store(request->store, error)) &&
           array_layout_of_group(request, layout, error) &&
           hdf5_read_packings(request->store, layout, error);
}

Series *hdf5_open(Source *source, ReadOptions options, Error *error) {
    return array_series_open(source, options, hdf5_store_open, find_layout, error);
}
