// Where a text table's rows start, and what its columns are called.
#pragma once

#include "formats/read/columns/column_list.h"
#include "formats/read/text/lines.h"

typedef struct {
    char separator;
    bool has_header;
    size_t data_offset; // what comes before the first row
    uint64_t data_line;
    ColumnList columns; // all are numbers so far
} TableLayout;

// `head` is whole lines from the start of the source. Free the columns even after a failure.
bool layout_find(TableLayout *layout, const Lines *lines, Bytes head, const Reporter *reporter,
                 Error *error) MUST_CHECK;
