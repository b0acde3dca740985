// A table's first records, split with one separator, from which its layout is told.
#pragma once

#include "formats/read/options.h"
#include "formats/read/text/cursor.h"
#include "formats/read/text/value.h"

typedef struct {
    Cell cell;
    ValueKind kind;
} SampleCell;

typedef struct {
    const char *start;
    uint64_t line; // from 0
    bool is_comment;
    size_t first_cell, cell_count; // cells past the limit of columns are counted, but not kept
    size_t filled_count;           // without the empty cells at its end
    size_t numbers;
} SampleRecord;

typedef struct {
    Bytes text;
    uint64_t first_line;   // from 0
    bool starts_at_header; // as --header says
    char separator;
    size_t width; // the usual number of cells in a row of data
    SampleRecord *records;
    size_t record_count, record_capacity;
    SampleCell *cells;
    size_t cell_count, cell_capacity;
} TableSample;

// Splits the start of `text` with the stated separator, or else the one that suits it best. Empty
// lines are left out.
bool sample_take(TableSample *sample, Bytes text, uint64_t first_line, const ReadOptions *options,
                 Error *error) MUST_CHECK;
void sample_free(TableSample *sample);

// Splits a record again, at blanks. A unit in brackets stays with the name before it.
bool sample_split_words(TableSample *sample, SampleRecord *record, Error *error) MUST_CHECK;

// An empty cell where the record has none.
SampleCell sample_cell(const TableSample *sample, const SampleRecord *record, size_t column);
