// The rows of one frame of a particle format.
#pragma once

#include "formats/read/particles/frame_header.h"
#include "formats/read/reader.h"

typedef struct {
    Lines *lines;
    ReadOptions options;
    const FrameHeader *first; // the first frame's, whose columns are those of every table
    FrameHeader *header;
    bool is_first;         // so a bad value in the last line is a fault, and no sign of a cut
    bool is_dump;          // so another frame can be recognised among the rows
    uint64_t unended_line; // output: the last row's line if the input ends in its last value, or 0
} FrameRows;

// Both set the header's `cut` where the rows are incomplete, and agree on that.
bool frame_rows_skip(FrameRows *rows, Error *error) MUST_CHECK;
// Where no column is wanted, it only counts the rows.
Table *frame_rows_read(FrameRows *rows, const bool *wanted, Error *error) MUST_CHECK;
