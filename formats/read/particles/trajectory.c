#include "formats/read/particles/trajectory.h"

#include <math.h>
#include <stdlib.h>

#include "formats/read/series_base.h"
#include "formats/read/text/cursor.h"
#include "formats/read/text/rows.h"
#include "kernels/core/frame.h"
#include "kernels/core/memory.h"

typedef struct {
    uint64_t position, line; // in the source, and the number of the line before
} FrameStart;

typedef struct {
    Series series;
    Lines lines;
    HeaderRead *read_header;
    ReadOptions context;
    ColumnList columns; // the first frame's
    FrameHeader header;
    uint64_t frame;     // the one that `lines` stands at; UNKNOWN_FRAMES after a failure
    bool is_at_rows;    // its header has been read
    FrameStart *starts; // of the frames reached so far; a pipe keeps only the first
    size_t start_count, start_capacity;
} Trajectory;

// How one frame's columns become the series'. A later frame may have others, in another order.
typedef struct {
    const FrameHeader *header;
    CellRule *fields;
    bool *parsed;
    size_t real[AXES];     // the series' columns to compute, or NO_COLUMN
    size_t fraction[AXES]; // those that they need
} FramePlan;

#define NO_COLUMN SIZE_MAX

bool trajectory_peek_start(Source *source, bool needs_third, CountedStart *start, Error *error) {
    const Lines lines = {source, 0};
    Line first;
    *start = (CountedStart){.second.text = bytes_of(""), .third.text = bytes_of("")};
    if (!lines_peek_filled(&lines, &first, error))
        return false;
    start->has_count = word_to_count(first.text, &start->count);
    if (!start->has_count)
        return true;
    if (!lines_peek(&lines, first.next, &start->second, error))
        return false;
    // The second line is peeked again after the third, which may have moved the window.
    return !needs_third || start->count == 0 ||
           (lines_peek(&lines, start->second.next, &start->third, error) &&
            lines_peek(&lines, first.next, &start->second, error));
}

bool header_set_rows(FrameHeader *header, const Lines *lines, Bytes text, Error *error) {
    if (!word_to_count(text, &header->rows))
        return lines_error(lines, error,
                           "expected the number of particles in a frame, but found \"%.*s\"",
                           EXCERPT(text));
    return header->rows <= FRAME_MAX_CIRCLES ||
           lines_error(lines, error, "%.*s is more than the limit of 4 billion circles in a frame",
                       EXCERPT(text));
}

bool header_take_line(Lines *lines, Bytes *text, Error *error) {
    Line line;
    if (!lines_take(lines, &line, error))
        return false;
    *text = line.text;
    return line.exists || lines_error(lines, error, "the file is cut short, in a frame's header");
}

bool header_peek_row(const FrameHeader *header, const Lines *lines, Bytes *row, Error *error) {
    Line line = {.text = bytes_of(""), .exists = header->rows > 0};
    while (line.exists && line.text.size == 0 && line.next < LINE_LIMIT)
        if (!lines_peek(lines, line.next, &line, error))
            return false;
    *row = line.text;
    return true;
}

ColumnRole particle_role(Bytes name) {
    if (word_is_among(name, "id identifier"))
        return ROLE_ID;
    if (word_is_among(name, "radius radii"))
        return ROLE_RADIUS;
    return word_is(name, "diameter") ? ROLE_DIAMETER : ROLE_NONE;
}

// Leaves `is_at_rows` false at the end of the input.
static bool reach_rows(Trajectory *self, Error *error) {
    if (self->is_at_rows)
        return true;
    column_list_free(&self->header.columns);
    self->header = (FrameHeader){0};
    Line line;
    if (!lines_take_filled(&self->lines, &line, error) ||
        (line.exists && !self->read_header(&self->lines, line.text, &self->header, error)))
        return false;
    self->is_at_rows = line.exists;
    return true;
}

static size_t series_column(const Trajectory *self, size_t frame_column) {
    const char *name = self->header.columns.items[frame_column].name;
    if (frame_column < self->columns.count &&
        strcmp(name, self->columns.items[frame_column].name) == 0)
        return frame_column;
    const size_t found = column_list_find(&self->columns, name);
    return found < self->columns.count && name[0] != '\0' ? found : NO_COLUMN;
}

static size_t count_fields(const FrameHeader *header) {
    size_t count = header->columns.count;
    for (int axis = 0; axis < AXES; axis++)
        count -= header->scaled[axis].is_derived;
    return count;
}

// Marks the fractions that a wanted coordinate needs: one for each edge that leans along its axis.
static bool plan_scaled_axis(const Trajectory *self, FramePlan *plan, int axis, Error *error) {
    const ScaledAxis *scaled = self->header.scaled;
    const size_t real =
        scaled[axis].is_derived ? series_column(self, scaled[axis].column) : NO_COLUMN;
    plan->real[axis] = real != NO_COLUMN && plan->parsed[real] ? real : NO_COLUMN;
    for (int edge = 0; plan->real[axis] != NO_COLUMN && edge < AXES; edge++) {
        if (self->header.edges[edge][axis] == 0)
            continue;
        plan->fraction[edge] = scaled[edge].has_fraction
                                   ? series_column(self, scaled[edge].fraction_column)
                                   : NO_COLUMN;
        if (plan->fraction[edge] == NO_COLUMN)
            return lines_error(&self->lines, error,
                               "in this box, %c cannot be computed without the column %cs: dump "
                               "x y z, or all of xs ys zs",
                               'x' + axis, 'x' + edge);
        plan->parsed[plan->fraction[edge]] = true;
    }
    return true;
}

static bool plan_fields(const Trajectory *self, FramePlan *plan, size_t field_count, Error *error) {
    for (int axis = 0; axis < AXES; axis++)
        if (!plan_scaled_axis(self, plan, axis, error))
            return false;
    bool is_filled[SERIES_MAX_COLUMNS] = {false};
    for (size_t i = 0; i < field_count; i++) {
        const size_t column = series_column(self, i);
        if (column == NO_COLUMN || !plan->parsed[column] || is_filled[column])
            continue;
        const bool is_text = self->columns.items[column].type == COLUMN_TEXT;
        plan->fields[i] = (CellRule){is_text ? CELL_TEXT : CELL_NUMBER, MARK_POINT, column};
        is_filled[column] = true;
    }
    for (int axis = 0; axis < AXES; axis++)
        if (plan->real[axis] != NO_COLUMN)
            is_filled[plan->real[axis]] = true;
    for (size_t i = 0; i < self->columns.count && self->header.rows > 0; i++)
        if (plan->parsed[i] && !is_filled[i])
            return lines_error(&self->lines, error,
                               "this frame lacks column %zu (\"%s\") of the first frame", i + 1,
                               self->columns.items[i].name);
    return true;
}

static void derive_positions(const void *context, RowBuffer *buffer) {
    const FramePlan *plan = context;
    for (int axis = 0; axis < AXES; axis++) {
        if (plan->real[axis] == NO_COLUMN)
            continue;
        double *real = buffer->columns[plan->real[axis]].values;
        for (size_t row = 0; row < buffer->rows; row++)
            real[row] = plan->header->origin[axis];
        for (int edge = 0; edge < AXES; edge++) {
            const double length = plan->header->edges[edge][axis];
            if (length == 0)
                continue;
            const double *fraction = buffer->columns[plan->fraction[edge]].values;
            for (size_t row = 0; row < buffer->rows; row++)
                real[row] += fraction[row] * length;
        }
    }
}

static void set_box(Table *table, const FrameHeader *header) {
    table->has_box = header->has_box;
    for (int axis = 0; axis < AXES; axis++) {
        table->box_low[axis] = table->box_high[axis] = header->origin[axis];
        for (int edge = 0; edge < AXES; edge++) {
            const double length = header->edges[edge][axis];
            *(length < 0 ? &table->box_low[axis] : &table->box_high[axis]) += length;
        }
        table->has_box &= (bool)isfinite(table->box_high[axis] - table->box_low[axis]);
    }
}

static Table *read_frame(Trajectory *self, const bool *wanted, Error *error) {
    bool parsed[SERIES_MAX_COLUMNS];
    memcpy(parsed, wanted, self->columns.count * sizeof *wanted);
    FramePlan plan = {.header = &self->header, .parsed = parsed};
    const size_t field_count = count_fields(&self->header);
    plan.fields = memory_zeroed(field_count, sizeof(CellRule), error);
    const RowFormat rows = {.separator = SEPARATOR_BLANKS,
                            .cells = plan.fields,
                            .cell_count = field_count,
                            .schema = &self->series.schema,
                            .parsed = parsed,
                            .kept = wanted,
                            .derive = derive_positions,
                            .context = &plan};
    Table *table = plan.fields && plan_fields(self, &plan, field_count, error)
                       ? rows_read(&self->lines, &rows, self->header.rows, self->context, error)
                       : NULL;
    free(plan.fields);
    if (table)
        set_box(table, &self->header);
    return table;
}

static bool remember_start(Trajectory *self, Error *error) {
    if (!memory_reserve((void *)&self->starts, &self->start_capacity, self->start_count + 1,
                        sizeof *self->starts, error))
        return false;
    self->starts[self->start_count++] =
        (FrameStart){source_position(self->lines.source), self->lines.consumed};
    return true;
}

// Reads the frame that `lines` stands at into `table`, or passes over it if that is NULL.
static bool take_frame(Trajectory *self, const bool *wanted, Table **table, Error *error) {
    const uint64_t frame = self->frame;
    self->frame = UNKNOWN_FRAMES;
    if (!reach_rows(self, error))
        return false;
    if (!self->is_at_rows) {
        self->frame = self->series.frames = frame;
        return true;
    }
    self->is_at_rows = false;
    if (table ? !(*table = read_frame(self, wanted, error))
              : !rows_skip(&self->lines, self->header.rows, self->context.reporter, error))
        return false;
    self->frame = frame + 1;
    return true;
}

static bool move_to_frame(Trajectory *self, uint64_t frame, Error *error) {
    const Series *series = &self->series;
    const uint64_t known = MIN_OF(frame, self->start_count - 1);
    if (frame < series->frames && (frame < self->frame || known > self->frame)) {
        self->frame = UNKNOWN_FRAMES;
        if (!source_seek(self->lines.source, self->starts[known].position, error))
            return false;
        self->lines.consumed = self->starts[known].line;
        self->frame = known;
        self->is_at_rows = false;
    }
    while (frame < series->frames) {
        if (self->frame == self->start_count && source_can_seek(self->lines.source) &&
            !remember_start(self, error))
            return false;
        if (self->frame == frame)
            break;
        if (!take_frame(self, NULL, NULL, error))
            return false;
    }
    return true;
}

static bool trajectory_seek(Series *series, uint64_t frame, Error *error) {
    Trajectory *self = (Trajectory *)series;
    const bool is_passed = self->frame != UNKNOWN_FRAMES && frame <= self->frame;
    return is_passed || move_to_frame(self, frame, error);
}

static bool trajectory_read(Series *series, uint64_t frame, const bool *wanted, Table **table,
                            Error *error) {
    Trajectory *self = (Trajectory *)series;
    *table = NULL;
    return move_to_frame(self, frame, error) &&
           (frame >= series->frames || take_frame(self, wanted, table, error));
}

static void trajectory_close(Series *series) {
    Trajectory *self = (Trajectory *)series;
    column_list_free(&self->header.columns);
    column_list_free(&self->columns);
    free(self->starts);
    source_close(self->lines.source);
    free(self);
}

static bool read_schema(Trajectory *self, Error *error) {
    if (!remember_start(self, error) || !reach_rows(self, error))
        return false;
    if (!self->is_at_rows)
        return error_set(error, "%s is empty", self->series.name);
    for (size_t i = 0; i < self->header.columns.count; i++) {
        const Column column = self->header.columns.items[i];
        if (!column_list_add(&self->columns, bytes_of(column.name), column.type, column.role,
                             error))
            return false;
    }
    self->series.schema = (Schema){.columns = self->columns.items,
                                   .column_count = self->columns.count,
                                   .has_header = self->header.has_names};
    return true;
}

Series *trajectory_open(Source *source, HeaderRead *read_header, ReadOptions context,
                        Error *error) {
    static const Series methods = {.frames = UNKNOWN_FRAMES,
                                   .seek = trajectory_seek,
                                   .read = trajectory_read,
                                   .close = trajectory_close};
    Trajectory *self = series_create(sizeof *self, &methods, source, error);
    if (!self)
        return NULL;
    self->lines.source = source;
    self->read_header = read_header;
    self->context = context;
    if (read_schema(self, error))
        return &self->series;
    trajectory_close(&self->series);
    return NULL;
}
