#include "formats/read/particles/trajectory.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/read/particles/frame_rows.h"
#include "formats/read/series_base.h"
#include "formats/read/text/words.h"

typedef struct {
    uint64_t position, line; // in the source, and the number of the line before
} FrameStart;

typedef struct {
    Series series;
    Lines lines;
    TrajectoryFormat format;
    ReadOptions options;
    FrameHeader first;  // its columns are the series'
    FrameHeader header; // the latest
    uint64_t frame;     // the one that `lines` stands at; UNKNOWN_FRAMES after a failure
    bool is_at_rows;    // its header has been read
    FrameStart *starts; // of the frames reached so far; a pipe keeps only the first
    size_t start_count, start_capacity;

    // For warnings, which a second reading must not repeat.
    uint64_t whole_frames, last_step;
    uint64_t repeat_frame, repeat_steps[2]; // where the steps first fail to rise, or frame 0
    bool has_last_step, has_varied_steps, has_warned_of_steps, has_warned_of_lines;
} Trajectory;

static bool starts_frame(const Trajectory *self, Bytes line) {
    uint64_t count = 0;
    return self->format.is_dump ? word_is(word_take(&line), "ITEM:") : word_to_count(line, &count);
}

static bool is_comment_or_separator(Bytes line) {
    size_t marks = 0;
    while (marks < line.size && (ispunct((uint8_t)line.data[marks]) || is_blank(line.data[marks])))
        marks++;
    return marks == line.size || line.data[0] == '#';
}

static bool read_trailer(Trajectory *self, Bytes line) {
    return self->format.read_trailer && self->format.read_trailer(line, &self->header);
}

// For the line last taken, which lies after one frame's rows and starts no other frame.
static bool skip_stray_line(Trajectory *self, Bytes line, Error *error) {
    if (read_trailer(self, line))
        return true;
    if (header_fits_row(&self->first, line))
        return lines_error(&self->lines, error,
                           "expected %s, but found another row, \"%.*s\": a count before it is "
                           "wrong, or a frame before it is incomplete",
                           self->format.is_dump ? "ITEM:" : "the number of particles in a frame",
                           EXCERPT(line));
    if (self->options.strict)
        return lines_error(&self->lines, error,
                           "\"%.*s\" follows a frame's rows, and starts no other frame; without "
                           "--strict, such lines are left out",
                           EXCERPT(line));
    if (!self->has_warned_of_lines)
        report_notice(self->options.reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": \"%.*s\" follows a frame's rows, and starts no other frame; "
                      "this trailer and any others are left out",
                      self->series.name, self->lines.consumed, EXCERPT(line));
    self->has_warned_of_lines = true;
    return true;
}

// Leaves `is_at_rows` false at the end of the input.
static bool reach_rows(Trajectory *self, Error *error) {
    if (self->is_at_rows)
        return true;
    self->header.cut = FRAME_NOT_CUT;
    Line line;
    for (;;) {
        if (!lines_take_filled(&self->lines, &line, error))
            return false;
        if (!line.exists)
            return true;
        if (is_comment_or_separator(line.text))
            continue;
        if (self->first.columns.count == 0 || starts_frame(self, line.text))
            break;
        if (!skip_stray_line(self, line.text, error))
            return false;
    }
    column_list_free(&self->header.columns);
    self->header = (FrameHeader){0};
    self->is_at_rows = self->format.read_header(&self->lines, line.text, &self->header, error);
    const Source *source = self->lines.source;
    if (!self->is_at_rows && source_is_complete(source) && source_window(source).size == 0) {
        self->header.cut = FRAME_CUT_BY_END;
        if (self->whole_frames > 0)
            return lines_error(&self->lines, error, "the file is cut short, in a frame's header");
    }
    return self->is_at_rows;
}

// Only a file is read ahead, since a pipe's frame must not wait for the next line.
static void take_trailer(Trajectory *self) {
    Error ignored; // reading the next frame will report it
    Line line;
    while (source_can_seek(self->lines.source) &&
           lines_peek_filled(&self->lines, &line, &ignored) && read_trailer(self, line.text) &&
           lines_take_filled(&self->lines, &line, &ignored))
        continue;
}

static void describe_frame(Table *table, const FrameHeader *header) {
    table->has_step = header->has_step;
    table->step = header->step;
    table->has_time = header->has_time;
    table->time = header->time;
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

// A file whose frames all have the same step merely does not number them.
static void check_step(Trajectory *self, uint64_t frame) {
    const FrameHeader *header = &self->header;
    const bool follows = header->has_step && self->has_last_step;
    if (follows && header->step <= self->last_step && self->repeat_frame == 0) {
        self->repeat_frame = frame;
        self->repeat_steps[0] = self->last_step;
        self->repeat_steps[1] = header->step;
    }
    self->has_varied_steps |= follows && header->step != self->last_step;
    self->has_last_step = header->has_step;
    self->last_step = header->step;
    if (self->repeat_frame == 0 || !self->has_varied_steps || self->has_warned_of_steps)
        return;
    const uint64_t *steps = self->repeat_steps;
    report_notice(self->options.reporter, NOTICE_WARNING,
                  "%s: the steps %s at frame %" PRIu64 ", where step %" PRIu64
                  " follows step %" PRIu64
                  ". A restarted run writes some steps again; every frame is drawn, in the file's "
                  "order, unless --frames chooses",
                  self->series.name, steps[0] == steps[1] ? "repeat" : "go back",
                  self->repeat_frame, steps[1], steps[0]);
    self->has_warned_of_steps = true;
}

// A file of one frame may have been typed, and is accepted even with --strict.
static bool report_unended_line(Trajectory *self, uint64_t frame, uint64_t line, Error *error) {
    error_format(error, false,
                 "the last line has no end, so its last value may be cut short; if the file is "
                 "complete, end that line");
    lines_locate(&self->lines, line, error);
    if (self->options.strict && frame > 0)
        return false;
    report_notice(self->options.reporter, NOTICE_WARNING, "%s", error->message);
    return true;
}

// Reads the rows into `table`, or passes over them if that is NULL.
static bool take_rows(Trajectory *self, uint64_t frame, const bool *wanted, Table **table,
                      Error *error) {
    FrameRows rows = {&self->lines,
                      self->options,
                      &self->first,
                      &self->header,
                      frame == 0,
                      self->format.is_dump,
                      0};
    self->is_at_rows = false;
    if (table ? !(*table = frame_rows_read(&rows, wanted, error)) : !frame_rows_skip(&rows, error))
        return false;
    take_trailer(self);
    if (table)
        describe_frame(*table, &self->header);
    if (frame < self->whole_frames)
        return true;
    if (rows.unended_line > 0 && !report_unended_line(self, frame, rows.unended_line, error)) {
        if (table) {
            (*table)->close(*table);
            *table = NULL;
        }
        return false;
    }
    check_step(self, frame);
    self->whole_frames = frame + 1;
    return true;
}

static FrameStart current_start(const Trajectory *self) {
    return (FrameStart){source_position(self->lines.source), self->lines.consumed};
}

// After `frame` has failed with `error`: warns, if it is only incomplete and can be left out.
static bool leave_out_cut_frame(Trajectory *self, uint64_t frame, Error *error) {
    const FrameCut cut =
        source_is_cut_short(self->lines.source) ? FRAME_CUT_BY_END : self->header.cut;
    if (cut == FRAME_CUT_BY_END && frame == 0)
        self->series.frames = 0;
    if (cut == FRAME_NOT_CUT || self->series.frames == 0)
        return false;
    error_append(error, "; %s", self->options.strict ? "without --strict, " : "");
    if (cut == FRAME_CUT_BY_END)
        error_append(error,
                     "only the %" PRIu64
                     " whole frame%s read, as from a run that was killed or is still writing",
                     frame, frame == 1 ? " is" : "s are");
    else
        error_append(error, "the incomplete frame is left out");
    if (self->options.strict)
        return false;
    report_notice(self->options.reporter, NOTICE_WARNING, "%s", error->message);
    if (cut == FRAME_CUT_BY_END)
        self->series.frames = frame;
    else if (frame < self->start_count)
        self->starts[frame] = current_start(self);
    return true;
}

// Reads the header of the frame that `lines` stands at, or finds the end.
static bool take_header(Trajectory *self, Error *error) {
    const uint64_t frame = self->frame;
    self->frame = UNKNOWN_FRAMES;
    while (frame < self->series.frames && !reach_rows(self, error))
        if (!leave_out_cut_frame(self, frame, error))
            return false;
    if (!self->is_at_rows && frame == 0)
        return error_set(error, "%s holds no whole frame", self->series.name);
    if (!self->is_at_rows)
        self->series.frames = frame;
    self->frame = frame;
    return true;
}

// Reads the frame that `lines` stands at into `table`, or passes over it if that is NULL.
static bool take_frame(Trajectory *self, const bool *wanted, Table **table, Error *error) {
    const uint64_t frame = self->frame;
    while (take_header(self, error)) {
        if (!self->is_at_rows)
            return true;
        if (take_rows(self, frame, wanted, table, error)) {
            self->frame = frame + 1;
            return true;
        }
        if (!leave_out_cut_frame(self, frame, error))
            break;
    }
    self->frame = UNKNOWN_FRAMES;
    return false;
}

static bool remember_start(Trajectory *self, Error *error) {
    if (!memory_reserve((void *)&self->starts, &self->start_capacity, self->start_count + 1,
                        sizeof *self->starts, error))
        return false;
    self->starts[self->start_count++] = current_start(self);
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

static bool trajectory_peek_step(Series *series, uint64_t frame, uint64_t *step, Error *error) {
    Trajectory *self = (Trajectory *)series;
    if (!move_to_frame(self, frame, error) || (frame < series->frames && !take_header(self, error)))
        return false;
    *step = frame < series->frames && self->header.has_step ? self->header.step : NO_STEP;
    return true;
}

static void trajectory_close(Series *series) {
    Trajectory *self = (Trajectory *)series;
    column_list_free(&self->header.columns);
    column_list_free(&self->first.columns);
    free(self->starts);
    source_close(self->lines.source);
    free(self);
}

static bool read_schema(Trajectory *self, Error *error) {
    if (!remember_start(self, error) || !reach_rows(self, error))
        return false;
    if (!self->is_at_rows)
        return error_set(error, "%s is empty", self->series.name);
    ColumnList *columns = &self->first.columns;
    self->first.derived_count = self->header.derived_count;
    for (size_t i = 0; i < self->header.columns.count; i++) {
        const Column column = self->header.columns.items[i];
        if (!column_list_add(columns, bytes_of(column.name), column.type, column.role, error))
            return false;
    }
    self->series.schema = (Schema){.columns = columns->items,
                                   .column_count = columns->count,
                                   .has_header = self->header.has_names};
    return true;
}

Series *trajectory_open(Source *source, TrajectoryFormat format, ReadOptions options,
                        Error *error) {
    static const Series methods = {.frames = UNKNOWN_FRAMES,
                                   .seek = trajectory_seek,
                                   .read = trajectory_read,
                                   .close = trajectory_close,
                                   .peek_step = trajectory_peek_step};
    Trajectory *self = series_create(sizeof *self, &methods, source, error);
    if (!self)
        return NULL;
    self->lines.source = source;
    self->format = format;
    self->options = options;
    if (read_schema(self, error))
        return &self->series;
    trajectory_close(&self->series);
    return NULL;
}
