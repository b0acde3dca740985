// What the particle formats share: each frame is a header that gives a count, then that many rows.
#pragma once

#include "formats/read/columns/column_list.h"
#include "formats/read/reader.h"
#include "formats/read/text/lines.h"

enum { AXES = 3 };

// An axis that the rows give as a fraction of the box's edge.
typedef struct {
    bool has_fraction;
    bool is_derived; // the rows lack the real coordinate, so `column` is computed
    size_t fraction_column, column;
} ScaledAxis;

typedef struct {
    uint64_t rows;
    ColumnList columns; // the fields of a row, then any for `scaled`
    bool has_names;
    bool has_box;
    double origin[AXES], edges[AXES][AXES]; // the box's corner, and its three edge vectors
    ScaledAxis scaled[AXES];
} FrameHeader;

// Reads the rest of a header whose first line has been taken. `header` starts as zeros.
typedef bool HeaderRead(Lines *lines, Bytes first_line, FrameHeader *header, Error *error);

Series *trajectory_open(Source *source, HeaderRead *read_header, ReadOptions context,
                        Error *error) MUST_CHECK;

// The start of a format whose frames begin with a count. The texts are valid until the source is
// next extended.
typedef struct {
    bool has_count; // the first line that is not blank is a whole number
    uint64_t count;
    Line second, third; // the third is empty unless it is asked for and the count is over 0
} CountedStart;

bool trajectory_peek_start(Source *source, bool needs_third, CountedStart *start,
                           Error *error) MUST_CHECK;

// Sets `rows` from the line last taken.
bool header_set_rows(FrameHeader *header, const Lines *lines, Bytes text, Error *error) MUST_CHECK;

// Takes a line that a header cannot do without.
bool header_take_line(Lines *lines, Bytes *text, Error *error) MUST_CHECK;

// The frame's first row, which stays unconsumed. It is empty where the frame has none.
bool header_peek_row(const FrameHeader *header, const Lines *lines, Bytes *row,
                     Error *error) MUST_CHECK;

// The role that particle formats give to a scalar property of this name.
ColumnRole particle_role(Bytes name);
