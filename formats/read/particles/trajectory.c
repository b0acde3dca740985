#include "formats/read/particles/trajectory.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/read/series_base.h"

bool trajectory_fail_at_end(Trajectory *self, Error *error) {
    self->header.cut = FRAME_CUT_BY_END;
    return error_set(error, "%s is cut short: it ends inside %s", self->series.name,
                     self->whole_frames > 0 ? "a frame" : "or before its first frame");
}

bool trajectory_warn(const Trajectory *self, const Error *error) {
    if (!self->options.strict)
        report_notice(self->options.reporter, NOTICE_WARNING, "%s", error->message);
    return !self->options.strict;
}

// Leaves `is_at_rows` false at the end of the input.
static bool reach_rows(Trajectory *self, uint64_t frame, Error *error) {
    if (self->is_at_rows)
        return true;
    column_list_free(&self->header.columns);
    self->header = (FrameHeader){0};
    return self->methods.read_header(self, frame, error);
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

// Reads the rows into `table`, or passes over them if that is NULL.
static bool take_rows(Trajectory *self, uint64_t frame, const bool *wanted, Table **table,
                      Error *error) {
    self->is_at_rows = false;
    if (!self->methods.take_rows(self, frame, wanted, table, error)) {
        if (table && *table) {
            (*table)->close(*table);
            *table = NULL;
        }
        return false;
    }
    if (table)
        header_describe(&self->header, *table);
    if (frame > 0)
        source_report_progress(self->lines.source, self->options.reporter);
    if (frame >= self->whole_frames) {
        check_step(self, frame);
        self->whole_frames = frame + 1;
    }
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
    if (!trajectory_warn(self, error))
        return false;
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
    while (frame < self->series.frames && !reach_rows(self, frame, error))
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
    if (self->methods.free_own)
        self->methods.free_own(self);
    column_list_free(&self->header.columns);
    column_list_free(&self->first.columns);
    free(self->starts);
    source_close(self->lines.source);
    free(self);
}

void *trajectory_create(size_t size, TrajectoryMethods methods, Source *source, ReadOptions options,
                        Error *error) {
    static const Series series = {.frames = UNKNOWN_FRAMES,
                                  .seek = trajectory_seek,
                                  .read = trajectory_read,
                                  .close = trajectory_close,
                                  .peek_step = trajectory_peek_step};
    Trajectory *self = series_create(size, &series, source, error);
    if (self) {
        self->lines.source = source;
        self->methods = methods;
        self->options = options;
    }
    return self;
}

bool trajectory_start(Trajectory *self, Error *error) {
    return remember_start(self, error) && reach_rows(self, 0, error) &&
           (self->is_at_rows || error_set(error, "%s is empty", self->series.name));
}

Series *trajectory_finish_opening(Trajectory *self, bool ok) {
    if (!ok) {
        trajectory_close(&self->series);
        return NULL;
    }
    self->series.schema = (Schema){.columns = self->first.columns.items,
                                   .column_count = self->first.columns.count,
                                   .has_header = self->first.has_names};
    return &self->series;
}
