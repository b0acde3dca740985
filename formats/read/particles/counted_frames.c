#include "formats/read/particles/counted_frames.h"

#include <ctype.h>
#include <inttypes.h>

#include "formats/read/particles/frame_rows.h"
#include "formats/read/particles/trajectory.h"
#include "formats/read/text/words.h"

typedef struct {
    Trajectory trajectory;
    CountedFormat format;
    bool has_warned_of_lines;
} CountedFrames;

static CountedFormat format_of(const Trajectory *self) {
    return ((const CountedFrames *)self)->format;
}

static bool starts_frame(const Trajectory *self, Bytes line) {
    uint64_t count = 0;
    return format_of(self).is_dump ? word_is(word_take(&line), "ITEM:")
                                   : word_to_count(line, &count);
}

static bool is_comment_or_separator(Bytes line) {
    size_t marks = 0;
    while (marks < line.size && (ispunct((uint8_t)line.data[marks]) || is_blank(line.data[marks])))
        marks++;
    return marks == line.size || line.data[0] == '#';
}

static bool read_trailer(const Trajectory *self, Bytes line, FrameHeader *header) {
    return format_of(self).read_trailer && format_of(self).read_trailer(line, header);
}

// For the line last taken, which lies after one frame's rows and starts no other frame.
static bool skip_stray_line(Trajectory *self, Bytes line, Error *error) {
    if (read_trailer(self, line, &(FrameHeader){0})) // too late for its frame, as in a pipe
        return true;
    if (header_fits_row(&self->first, line))
        return lines_error(&self->lines, error,
                           "expected %s, but found another row, \"%.*s\": a count before it is "
                           "wrong, or a frame before it is incomplete",
                           format_of(self).is_dump ? "ITEM:" : "the number of particles in a frame",
                           EXCERPT(line));
    if (self->options.strict)
        return lines_error(&self->lines, error,
                           "\"%.*s\" follows a frame's rows, and starts no other frame; without "
                           "--strict, such lines are left out",
                           EXCERPT(line));
    bool *has_warned = &((CountedFrames *)self)->has_warned_of_lines;
    if (!*has_warned)
        report_notice(self->options.reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": \"%.*s\" follows a frame's rows, and starts no other frame; "
                      "this trailer and any others are left out",
                      self->series.name, self->lines.consumed, EXCERPT(line));
    *has_warned = true;
    return true;
}

static bool read_header(Trajectory *self, uint64_t frame, Error *error) {
    (void)frame;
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
    self->is_at_rows = format_of(self).read_header(&self->lines, line.text, &self->header, error);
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
           lines_peek_filled(&self->lines, &line, &ignored) &&
           read_trailer(self, line.text, &self->header) &&
           lines_take_filled(&self->lines, &line, &ignored))
        continue;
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

static bool take_rows(Trajectory *self, uint64_t frame, const bool *wanted, Table **table,
                      Error *error) {
    FrameRows rows = {.lines = &self->lines,
                      .options = self->options,
                      .first = &self->first,
                      .header = &self->header,
                      .is_first = frame == 0,
                      .is_dump = format_of(self).is_dump};
    if (table ? !(*table = frame_rows_read(&rows, wanted, error)) : !frame_rows_skip(&rows, error))
        return false;
    take_trailer(self);
    return rows.unended_line == 0 || frame < self->whole_frames ||
           report_unended_line(self, frame, rows.unended_line, error);
}

static bool copy_columns(FrameHeader *first, const FrameHeader *header, Error *error) {
    first->derived_count = header->derived_count;
    first->has_names = header->has_names;
    for (size_t i = 0; i < header->columns.count; i++) {
        const Column column = header->columns.items[i];
        if (!column_list_add(&first->columns, bytes_of(column.name), column.type, column.role,
                             error))
            return false;
    }
    return true;
}

Series *counted_frames_open(Source *source, CountedFormat format, ReadOptions options,
                            Error *error) {
    Trajectory *self =
        trajectory_create(sizeof(CountedFrames), (TrajectoryMethods){read_header, take_rows, NULL},
                          source, options, error);
    if (!self)
        return NULL;
    ((CountedFrames *)self)->format = format;
    return trajectory_finish_opening(self, trajectory_start(self, error) &&
                                               copy_columns(&self->first, &self->header, error));
}
