// Turns the encoded values of Parquet's pages into a table's cells.
#pragma once

#include "formats/read/columns/typed_table.h"
#include "formats/read/parquet/page.h"
#include "formats/read/parquet/schema.h"

typedef enum { STORE_AS_WRITTEN, STORE_AS_DOUBLES, STORE_AS_LABELS } CellStorage;

// One thread's memory. All zeros is empty.
typedef struct {
    PageBuffer page, dictionary_page, dictionary, unpacked, text, digits;
} PageBuffers;

void page_buffers_free(PageBuffers *buffers);

// Serves one column chunk. Set the members down to `buffers`, and zero the rest.
typedef struct {
    const ParquetField *field;
    CellStorage storage;
    size_t cell_size;
    DateUnit date_unit; // the column's, which another part may have set
    Labels *labels;     // to which STORE_AS_LABELS adds
    PageBuffers *buffers;
    size_t dictionary_count;
} ValueDecoder;

// The page has been decompressed, and its body stays valid while the decoder is used.
bool values_set_dictionary(ValueDecoder *decoder, const ParquetPage *page, Error *error) MUST_CHECK;

// Writes a cell for each of `count` values, none of which is null.
bool values_decode(ValueDecoder *decoder, int64_t encoding, Bytes encoded, size_t count,
                   char *cells, Error *error) MUST_CHECK;
