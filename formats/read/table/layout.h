// Where a text table's rows start, and what its columns are called.
#pragma once

#include "formats/read/columns/column_list.h"
#include "formats/read/options.h"
#include "formats/read/text/cursor.h"
#include "formats/read/text/lines.h"

typedef struct {
    size_t cells, numbers, texts;
    uint32_t pattern; // which of its first cells are numbers; never 0
} LineShape;

// Of the record at the cursor.
LineShape line_shape(Cursor cursor);

typedef struct {
    char separator;
    bool has_header;
    bool has_row_names;   // a first column that the header leaves out
    char *header_text;    // as it is written, where no row could be mistaken for it; or NULL
    uint64_t data_offset; // in the source, of the first row
    uint64_t data_line;
    ColumnList columns; // all are numbers so far

    // Of the other lines above the first row:
    uint32_t title_patterns[8];           // the last few, as in LineShape
    uint64_t rows_above, first_row_above; // those that are mostly numbers, and the first one's line
} TableLayout;

// Consumes the lines above the first row, and leaves in `rows` some whole lines from there on. Free
// the layout even after a failure.
bool layout_find(TableLayout *layout, Lines *lines, const ReadOptions *options, Bytes *rows,
                 Error *error) MUST_CHECK;
void layout_free(TableLayout *layout);
