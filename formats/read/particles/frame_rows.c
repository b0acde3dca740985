#include "formats/read/particles/frame_rows.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/read/columns/memory_table.h"
#include "formats/read/text/cursor.h"
#include "formats/read/text/rows.h"
#include "kernels/core/memory.h"

enum { SKIP_SIZE = 128 << 10 };

// How one frame's columns become the series'. A later frame may have others, in another order.
typedef struct {
    CellRule *cells;
    bool parsed[SERIES_MAX_COLUMNS];
    DerivedColumn derived[2 * AXES]; // the wanted ones, in terms of the series' columns
    size_t targets[2 * AXES], derived_count;
} ColumnMapping;

static bool fail_at_end(FrameRows *rows, uint64_t done, Error *error) {
    rows->header->cut = FRAME_CUT_BY_END;
    return error_set(error,
                     "%s is cut short: it ends after %" PRIu64 " of the %" PRIu64
                     " rows that its last frame declares",
                     source_name(rows->lines->source), done, rows->header->rows);
}

// Where another frame starts among the rows, or NULL. Outside a dump that is a line which repeats
// the count; in the first frame it is likelier that all counts are wrong.
static const char *find_next_frame(const FrameRows *rows, LineSpan span, Bytes batch) {
    enum { LONGEST_COUNT_LINE = 16 };
    if (rows->is_dump)
        return find_dump_frame(batch);
    if (rows->is_first || span.shortest_line > LONGEST_COUNT_LINE ||
        header_cell_count(rows->first) == 1)
        return NULL;
    for (uint64_t count = 0; batch.size > 0;) {
        const Bytes line = line_take(&batch);
        if (word_to_count(text_trim(line), &count) && count == rows->header->rows &&
            bytes_end(line) < bytes_end(batch))
            return line.data;
    }
    return NULL;
}

// Checks the next lines, which bring the frame's rows to `done`.
static bool check_batch(FrameRows *rows, LineSpan span, uint64_t done, Error *error) {
    const Bytes batch = {source_window(rows->lines->source).data, span.size};
    const char *next = find_next_frame(rows, span, batch);
    if (next)
        return header_cut_by_next(rows->header, rows->lines, next, error);
    if (batch.size == 0)
        return fail_at_end(rows, done, error);
    if (bytes_end(batch)[-1] == '\n')
        return true;
    const char *feed = memrchr(batch.data, '\n', batch.size);
    const Bytes last = bytes_between(feed ? feed + 1 : batch.data, bytes_end(batch));
    // A plain XYZ header takes its columns from the first row, which may be this line.
    const size_t words = word_count(last);
    const bool is_whole =
        words >= MAX_OF(header_cell_count(rows->header), header_cell_count(rows->first)) &&
        (rows->is_first || header_fits_row(rows->header, last));
    if (done < rows->header->rows || !is_whole)
        return fail_at_end(rows, done - (!is_whole && words > 0), error);
    rows->unended_line = is_blank(bytes_end(last)[-1]) ? 0 : rows->lines->consumed + span.lines;
    return true;
}

// Passes over the rows where `reader` is NULL.
static bool take_rows(FrameRows *rows, RowReader *reader, Error *error) {
    Lines *lines = rows->lines;
    const size_t size = reader ? row_reader_batch_size(reader) : SKIP_SIZE;
    for (uint64_t done = 0; done < rows->header->rows;) {
        LineSpan span;
        if (!lines_measure(lines, rows->header->rows - done, size, &span, error))
            return false;
        done += span.filled_lines;
        if (!check_batch(rows, span, done, error))
            return false;
        if (!reader)
            lines_consume(lines, span.size, span.lines);
        else if (!row_reader_add(reader, span.size, error))
            return false;
        source_report_progress(lines->source, rows->options.reporter);
    }
    return true;
}

bool frame_rows_skip(FrameRows *rows, Error *error) {
    return take_rows(rows, NULL, error);
}

static size_t series_column(const FrameRows *rows, size_t frame_column) {
    const ColumnList *columns = &rows->first->columns;
    const char *name = rows->header->columns.items[frame_column].name;
    if (frame_column < columns->count && strcmp(name, columns->items[frame_column].name) == 0)
        return frame_column;
    const size_t found = column_list_find(columns, name);
    return found < columns->count && name[0] != '\0' ? found : NO_COLUMN;
}

// Adds a derived column of the frame if it is wanted, and marks the columns that it needs.
static bool map_derived(const FrameRows *rows, size_t index, const bool *wanted,
                        ColumnMapping *mapping, Error *error) {
    const Column *columns = rows->header->columns.items;
    const size_t own = header_cell_count(rows->header) + index, target = series_column(rows, own);
    if (target == NO_COLUMN || !wanted[target])
        return true;
    DerivedColumn derived = rows->header->derived[index];
    for (size_t i = 0; i < derived.count; i++) {
        const size_t column = series_column(rows, derived.columns[i]);
        if (column == NO_COLUMN)
            derived.missing = columns[derived.columns[i]].name;
        else
            mapping->parsed[column] = true;
        derived.columns[i] = column;
    }
    mapping->derived[mapping->derived_count] = derived;
    mapping->targets[mapping->derived_count++] = target;
    return !derived.missing || lines_error(rows->lines, error,
                                           "in this box, %s cannot be computed without the column "
                                           "%s: dump that too, or %s itself",
                                           columns[own].name, derived.missing, columns[own].name);
}

static bool map_columns(const FrameRows *rows, const bool *wanted, ColumnMapping *mapping,
                        Error *error) {
    const ColumnList *columns = &rows->first->columns;
    memcpy(mapping->parsed, wanted, columns->count * sizeof *wanted);
    for (size_t i = 0; i < rows->header->derived_count; i++)
        if (!map_derived(rows, i, wanted, mapping, error))
            return false;
    bool is_filled[SERIES_MAX_COLUMNS] = {false};
    for (size_t i = 0; i < mapping->derived_count; i++)
        is_filled[mapping->targets[i]] = true;
    for (size_t i = 0; i < header_cell_count(rows->header); i++) {
        const size_t column = series_column(rows, i);
        if (column == NO_COLUMN || !mapping->parsed[column] || is_filled[column])
            continue;
        const bool is_text = columns->items[column].type == COLUMN_TEXT;
        mapping->cells[i] = (CellRule){is_text ? CELL_TEXT : CELL_NUMBER, MARK_POINT, column};
        is_filled[column] = true;
    }
    for (size_t i = 0; i < columns->count && rows->header->rows > 0; i++)
        if (mapping->parsed[i] && !is_filled[i])
            return lines_error(rows->lines, error,
                               "this frame lacks column %zu (\"%s\") of the first frame", i + 1,
                               columns->items[i].name);
    return true;
}

static void derive_columns(const void *context, RowBuffer *buffer) {
    const ColumnMapping *mapping = context;
    for (size_t i = 0; i < mapping->derived_count; i++) {
        const DerivedColumn *derived = &mapping->derived[i];
        double *sums = buffer->columns[mapping->targets[i]].values;
        for (size_t row = 0; row < buffer->rows; row++)
            sums[row] = derived->offset;
        for (size_t term = 0; term < derived->count; term++) {
            const double weight = derived->weights[term];
            const double *values = buffer->columns[derived->columns[term]].values;
            for (size_t row = 0; row < buffer->rows; row++)
                sums[row] += values[row] * weight;
        }
    }
}

static Table *parse_rows(FrameRows *rows, const bool *wanted, ColumnMapping *mapping,
                         Error *error) {
    if (!map_columns(rows, wanted, mapping, error)) {
        Error cut; // columns may be lacking only because the frame is cut, which is the better
                   // message
        if (!frame_rows_skip(rows, &cut))
            *error = cut;
        return NULL;
    }
    const RowFormat format = {.separator = SEPARATOR_BLANKS,
                              .cells = mapping->cells,
                              .cell_count = header_cell_count(rows->header),
                              .schema = &(Schema){.column_count = rows->first->columns.count},
                              .parsed = mapping->parsed,
                              .kept = wanted,
                              .derive = derive_columns,
                              .context = mapping};
    RowReader *reader = row_reader_open(rows->lines, &format, rows->options, error);
    return reader ? row_reader_finish(reader, take_rows(rows, reader, error)) : NULL;
}

Table *frame_rows_read(FrameRows *rows, const bool *wanted, Error *error) {
    const size_t column_count = rows->first->columns.count;
    if (!memchr(wanted, true, column_count)) {
        Table *table =
            frame_rows_skip(rows, error) ? memory_table_create(column_count, wanted, error) : NULL;
        if (table)
            table->rows = rows->header->rows;
        return table;
    }
    ColumnMapping mapping = {
        .cells = memory_zeroed(header_cell_count(rows->header), sizeof(CellRule), error)};
    Table *table = mapping.cells ? parse_rows(rows, wanted, &mapping, error) : NULL;
    free(mapping.cells);
    for (size_t i = 0; table && i < column_count; i++) // an empty frame may lack a column
        if (wanted[i] && rows->first->columns.items[i].type == COLUMN_TEXT)
            memory_table_mark_text(table, i);
    return table;
}
