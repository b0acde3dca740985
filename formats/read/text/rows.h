// Parses rows of text into a table, on all cores, for every text format.
#pragma once

#include "formats/read/columns/row_buffer.h"
#include "formats/read/reader.h"
#include "formats/read/text/lines.h"
#include "formats/read/text/value.h"

typedef enum {
    CELL_UNUSED,
    CELL_NUMBER,
    CELL_TEXT,
    CELL_CHECKED_NUMBER, // a number, with a finding where it loses digits
    CELL_DIGITS,         // a number, kept as the text that it is written in
} CellUse;

// What to do with one cell of each row.
typedef struct {
    CellUse use;
    DecimalMark mark;
    size_t column;
} CellRule;

// What a line among a table's rows is, where it is short or has text in place of a number.
typedef enum {
    STRAY_NONE,         // a row with a fault, or nothing in particular
    STRAY_OTHER_HEADER, // some of the table's names, but not in their places
    STRAY_TITLE,        // like a line above the first row
    STRAY_NAMES,        // several different words, and no number
    STRAY_WORDS,        // other text
    STRAY_SHORT_ROW,    // several numbers, but too few cells
    STRAY_KIND_COUNT,
} StrayKind;

typedef struct {
    char separator;
    bool is_free_form;     // see Cursor; a strict format also refuses all that Findings would count
    bool starts_with_text; // so "#1 seed,3,4" is a row, and no comment
    bool refuses_cut_row;  // a short last row with no line end means that the file is cut short
    Bytes header;          // a line that repeats this one is passed over; may be empty
    const CellRule *cells;
    size_t cell_count;
    const Schema *schema;
    const bool *parsed; // the columns that `cells` or `derive` fill
    const bool *kept;
    void (*derive)(const void *context, RowBuffer *buffer); // may be NULL
    StrayKind (*classify)(const void *context, Bytes line); // for a free-form table
    const void *context;
} RowFormat;

typedef struct {
    uint64_t count;
    uint64_t first_line;
    char first_text[44];
} Occurrences;

void note_occurrence(Occurrences *occurrences, uint64_t line, Bytes text);

typedef struct {
    Occurrences texts;       // in a column of numbers; they were read as missing
    Occurrences other_marks; // numbers that surely have the other decimal mark
    Occurrences groups;      // numbers like 1,234 that were read as thousands
    Occurrences lost_digits; // see number_loses_digits()
} ColumnFindings;

// Where a free-form table differed from its format.
typedef struct {
    Occurrences short_rows, repeated_headers, strays[STRAY_KIND_COUNT];
    Occurrences block_starts; // two empty lines, or a comment such as "# t = 1"
    uint64_t totals_line;     // a last row of totals that was left out, or 0
    uint64_t notes_line;      // the first of some notes under the rows that were, or 0
    ColumnFindings *columns;  // one for each column of the schema
} Findings;

// Leaves no finding, in a table of so many columns.
void findings_clear(Findings *findings, size_t column_count);

// Reads a free-form table to the end of the input.
Table *rows_read_all(Lines *lines, const RowFormat *format, ReadOptions context, Findings *findings,
                     Error *error) MUST_CHECK;

// Reads a strict format, whose reader says where the rows end. It borrows `lines` and `format`.
typedef struct RowReader RowReader;
RowReader *row_reader_open(Lines *lines, const RowFormat *format, ReadOptions context,
                           Error *error) MUST_CHECK;
// The size of a batch that keeps all threads busy.
size_t row_reader_batch_size(const RowReader *reader);
// Parses and consumes a batch of whole lines at the start of the window.
bool row_reader_add(RowReader *reader, size_t size, Error *error) MUST_CHECK;
// Frees the reader. Returns its table if `ok`, and otherwise NULL.
Table *row_reader_finish(RowReader *reader, bool ok);
