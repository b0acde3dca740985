#include "scenes/tables/merge.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/columns/memory_table.h"
#include "kernels/core/memory.h"
#include "scenes/tables/columns.h"
#include "scenes/words.h"

enum { COPIED_ROWS = 1 << 14 };

typedef struct {
    Series *series;
    size_t *columns; // its own number for each merged column, or NO_COLUMN
    uint64_t next;   // its first frame that is in no merged frame yet
    uint64_t step;   // of that frame, where `knows_step`
    bool knows_step;
    Table *table; // while a merged frame is put together
} MergedPart;

typedef struct {
    uint64_t merged_frame, frame;
    size_t part;
} PartFrame;

typedef struct {
    Series series;
    ReadOptions options;
    char name[256];
    Column *columns;
    PartFrame *matches; // those of the merged frames found so far, in order
    size_t match_count, match_capacity;
    uint64_t found_frames, last_step;
    size_t first_frame_parts;
    bool has_warned;
    size_t part_count;
    MergedPart parts[];
} MergedSeries;

static bool has_more(const MergedPart *part) {
    return part->next < part->series->frames;
}

// Leaves the table NULL where the part has no such frame. NULL in `wanted` wants no column.
static bool read_part(const MergedSeries *self, MergedPart *part, uint64_t frame,
                      const bool *wanted, Error *error) {
    bool own[SERIES_MAX_COLUMNS] = {false};
    for (size_t i = 0; wanted && i < self->series.schema.column_count; i++) {
        if (wanted[i] && part->columns[i] == NO_COLUMN)
            return error_set(error, "%s lacks column %s of %s, so they cannot be merged",
                             part->series->name, column_label(&self->series.schema, i).text,
                             self->parts[0].series->name);
        if (wanted[i])
            own[part->columns[i]] = true;
    }
    return part->series->read(part->series, frame, own, &part->table, error);
}

static void close_part_table(MergedPart *part) {
    if (part->table)
        part->table->close(part->table);
    part->table = NULL;
}

// The lowest of the parts' next steps. After a restart has taken some parts back, the others first
// finish their later steps.
static bool choose_step(MergedSeries *self, uint64_t *step, Error *error) {
    uint64_t lowest = NO_STEP, lowest_later = NO_STEP;
    for (MergedPart *part = self->parts; part < self->parts + self->part_count; part++) {
        Series *series = part->series;
        if (!part->knows_step) {
            part->step = NO_STEP;
            if (series->peek_step && has_more(part) &&
                !series->peek_step(series, part->next, &part->step, error))
                return false;
            part->knows_step = true;
        }
        lowest = MIN_OF(lowest, part->step);
        if (part->step > self->last_step)
            lowest_later = MIN_OF(lowest_later, part->step);
    }
    *step = lowest_later == NO_STEP ? lowest : lowest_later;
    return true;
}

// Adds the part's next frame to the merged frame that is being found, unless that frame proves
// incomplete. Then the part has none, or has a later one in its place.
static bool match_part(MergedSeries *self, MergedPart *part, const bool *wanted, Error *error) {
    Series *series = part->series;
    part->knows_step = false;
    if (wanted || part->step != NO_STEP
            ? !read_part(self, part, part->next, wanted, error)
            : series->seek && !series->seek(series, part->next + 1, error))
        return false;
    if (!has_more(part) || (part->step != NO_STEP && part->table->step != part->step)) {
        close_part_table(part);
        return true;
    }
    if (!wanted)
        close_part_table(part);
    if (!memory_reserve((void *)&self->matches, &self->match_capacity, self->match_count + 1,
                        sizeof *self->matches, error))
        return false;
    self->matches[self->match_count++] =
        (PartFrame){self->found_frames, part->next++, (size_t)(part - self->parts)};
    return true;
}

static bool check_part_count(MergedSeries *self, size_t count, uint64_t step, Error *error) {
    if (self->found_frames == 0)
        self->first_frame_parts = count;
    if (count == self->first_frame_parts || self->has_warned)
        return true;
    error_format(error, false, "--merge: frame %" PRIu64, self->found_frames);
    if (step != NO_STEP)
        error_append(error, ", at step %" PRIu64 ",", step);
    error_append(
        error, " has parts in %zu of the inputs and frame 0 in %zu, so one of them lacks particles",
        count, self->first_frame_parts);
    if (self->options.strict)
        return false;
    report_notice(self->options.reporter, NOTICE_WARNING, "%s", error->message);
    self->has_warned = true;
    return true;
}

// Finds the next merged frame, or the end. Unless `wanted` is NULL, its parts keep their tables.
static bool find_frame(MergedSeries *self, const bool *wanted, Error *error) {
    const size_t first = self->match_count;
    uint64_t step = NO_STEP;
    for (bool has_candidates = true; self->match_count == first;) {
        if (!has_candidates) {
            self->series.frames = self->found_frames;
            return true;
        }
        has_candidates = false;
        if (!choose_step(self, &step, error))
            return false;
        for (MergedPart *part = self->parts; part < self->parts + self->part_count; part++) {
            if (!has_more(part) || (part->step != step && part->step != NO_STEP))
                continue;
            has_candidates = true;
            if (!match_part(self, part, wanted, error))
                return false;
        }
    }
    const bool ok = check_part_count(self, self->match_count - first, step, error);
    self->last_step = step;
    self->found_frames++;
    return ok;
}

static bool merge_seek(Series *series, uint64_t frame, Error *error) {
    MergedSeries *self = (MergedSeries *)series;
    while (self->found_frames < MIN_OF(frame, series->frames))
        if (!find_frame(self, NULL, error))
            return false;
    return true;
}

static bool read_found_frame(MergedSeries *self, uint64_t frame, const bool *wanted, Error *error) {
    const PartFrame *match = self->matches, *end = match + self->match_count;
    for (size_t left = self->match_count; left > 1; left -= left / 2)
        match += match[left / 2 - 1].merged_frame < frame ? left / 2 : 0;
    for (; match < end && match->merged_frame == frame; match++)
        if (!read_part(self, &self->parts[match->part], match->frame, wanted, error))
            return false;
    return true;
}

// Turns a part's values into the buffer's label numbers. Its numbers become text too.
static bool label_cells(const MergedPart *part, size_t column, RowBuffer *buffer, Error *error) {
    const size_t own = part->columns[column];
    size_t count = 0;
    const char *const *labels = column_is_text(part->series, part->table, own)
                                    ? part->table->labels(part->table, own, &count)
                                    : NULL;
    for (size_t row = 0; row < buffer->rows; row++) {
        const double value = buffer->columns[column].values[row];
        if (!isnan(value) &&
            !row_buffer_set_text(buffer, column, row,
                                 bytes_of(labels ? labels[(size_t)value] : number_text(value).text),
                                 error))
            return false;
    }
    return true;
}

static bool append_part(const MergedPart *part, const bool *is_text, RowBuffer *buffer,
                        Table *merged, Error *error) {
    const Table *table = part->table;
    for (uint64_t first = 0; first < table->rows; first += COPIED_ROWS) {
        const size_t count = MIN_OF(table->rows - first, COPIED_ROWS);
        if (!row_buffer_reserve(buffer, count, error))
            return false;
        buffer->rows = count;
        for (size_t i = 0; i < buffer->column_count; i++) {
            if (!buffer->columns[i].values)
                continue;
            table->read(table, first, count, &part->columns[i], 1, &buffer->columns[i].values);
            if (is_text[i] && !label_cells(part, i, buffer, error))
                return false;
        }
        if (!memory_table_append(merged, &buffer, 1, NULL, error))
            return false;
    }
    return true;
}

// Parts that have different boxes get an upright one around them all.
static void merge_boxes(Table *merged, const Table *part) {
    if (!merged->has_box)
        table_copy_box(merged, part);
    bool is_within = true;
    for (int axis = 0; axis < 3; axis++)
        is_within &= part->box_low[axis] >= merged->box_low[axis] &&
                     part->box_high[axis] <= merged->box_high[axis];
    if (is_within)
        return;
    memset(merged->box_edges, 0, sizeof merged->box_edges);
    for (int axis = 0; axis < 3; axis++) {
        merged->box_origin[axis] = fmin(part->box_low[axis], merged->box_low[axis]);
        merged->box_edges[axis][axis] =
            fmax(part->box_high[axis], merged->box_high[axis]) - merged->box_origin[axis];
    }
    table_bound_box(merged);
}

static void merge_descriptions(Table *merged, const Table *part) {
    if (part->has_box)
        merge_boxes(merged, part);
    merged->step = part->has_step ? part->step : merged->step;
    merged->time = part->has_time ? part->time : merged->time;
    merged->has_step |= part->has_step;
    merged->has_time |= part->has_time;
}

// Copies the parts' tables into one, so that gathering its rows need not search for their part.
static Table *join_tables(MergedSeries *self, const bool *wanted, Error *error) {
    const size_t column_count = self->series.schema.column_count;
    MergedPart *const end = self->parts + self->part_count;
    bool is_text[SERIES_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < column_count; i++) {
        is_text[i] = self->columns[i].type == COLUMN_TEXT;
        for (const MergedPart *part = self->parts; wanted[i] && part < end; part++)
            is_text[i] |=
                part->table && column_is_text(part->series, part->table, part->columns[i]);
    }
    RowBuffer *buffer = row_buffer_create(column_count, wanted, error);
    Table *merged = buffer ? memory_table_create(column_count, wanted, error) : NULL;
    for (MergedPart *part = self->parts; merged && part < end; part++) {
        if (!part->table)
            continue;
        merge_descriptions(merged, part->table);
        if (!append_part(part, is_text, buffer, merged, error)) {
            merged->close(merged);
            merged = NULL;
        }
        close_part_table(part);
    }
    row_buffer_free(buffer);
    return merged;
}

static bool merge_read(Series *series, uint64_t frame, const bool *wanted, Table **table,
                       Error *error) {
    MergedSeries *self = (MergedSeries *)series;
    *table = NULL;
    bool ok = merge_seek(series, frame, error);
    if (ok && frame < series->frames)
        ok = frame < self->found_frames ? read_found_frame(self, frame, wanted, error)
                                        : find_frame(self, wanted, error);
    if (ok && frame < series->frames)
        ok = (*table = join_tables(self, wanted, error)) != NULL;
    for (size_t i = 0; i < self->part_count; i++)
        close_part_table(&self->parts[i]);
    return ok;
}

static void merge_close(Series *series) {
    MergedSeries *self = (MergedSeries *)series;
    for (MergedPart *part = self->parts; part < self->parts + self->part_count; part++) {
        close_part_table(part);
        part->series->close(part->series);
        free(part->columns);
    }
    free(self->matches);
    free(self->columns);
    free(self);
}

// A column without a name is matched by its place.
static size_t find_column(const Schema *schema, const char *name, size_t place) {
    if (place < schema->column_count && strcmp(schema->columns[place].name, name) == 0)
        return place;
    for (size_t i = 0; name[0] && i < schema->column_count; i++)
        if (strcmp(schema->columns[i].name, name) == 0)
            return i;
    return NO_COLUMN;
}

static bool match_columns(MergedSeries *self, Error *error) {
    Schema *schema = &self->series.schema;
    if (!(self->columns = memory_zeroed(schema->column_count, sizeof(Column), error)))
        return false;
    schema->columns = memcpy(self->columns, schema->columns, schema->column_count * sizeof(Column));
    for (MergedPart *part = self->parts; part < self->parts + self->part_count; part++) {
        if (!(part->columns = memory_zeroed(schema->column_count, sizeof(size_t), error)))
            return false;
        for (size_t i = 0; i < schema->column_count; i++) {
            const size_t own = part->columns[i] =
                find_column(&part->series->schema, self->columns[i].name, i);
            if (own != NO_COLUMN && part->series->schema.columns[own].type == COLUMN_TEXT)
                self->columns[i].type = COLUMN_TEXT;
            self->columns[i].is_constant = false;
        }
    }
    return true;
}

Series *merge_open(Series *const *parts, size_t count, ReadOptions options, Error *error) {
    MergedSeries *self = memory_zeroed(1, sizeof *self + count * sizeof(MergedPart), error);
    if (!self) {
        for (size_t i = 0; i < count; i++)
            parts[i]->close(parts[i]);
        return NULL;
    }
    (void)snprintf(self->name, sizeof self->name, "%.200s merged with %zu more", parts[0]->name,
                   count - 1);
    self->series = (Series){.name = self->name,
                            .schema = parts[0]->schema,
                            .frames = UNKNOWN_FRAMES,
                            .seek = merge_seek,
                            .read = merge_read,
                            .close = merge_close};
    self->options = options;
    self->last_step = NO_STEP;
    self->part_count = count;
    for (size_t i = 0; i < count; i++)
        self->parts[i].series = parts[i];
    if (match_columns(self, error))
        return &self->series;
    merge_close(&self->series);
    return NULL;
}
