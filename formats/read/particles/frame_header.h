// What the particle formats share: each frame is a header, then a row for each particle.
#pragma once

#include "formats/read/columns/column_list.h"
#include "formats/read/text/lines.h"

enum { AXES = 3 };

// A coordinate that the rows lack: `offset` plus a weighted sum of some of their columns.
typedef struct {
    double offset;
    size_t count, columns[2 * AXES];
    double weights[2 * AXES];
    const char *missing; // the name of a column that the sum needs and the rows lack, or NULL
} DerivedColumn;

typedef enum {
    FRAME_NOT_CUT,
    FRAME_CUT_BY_END,  // the input ends inside the frame
    FRAME_CUT_BY_NEXT, // another frame starts inside it, and the position is at that one
} FrameCut;

typedef struct {
    uint64_t rows;
    ColumnList columns; // the cells of a row, then the derived columns
    DerivedColumn derived[2 * AXES];
    size_t derived_count;
    bool has_names, has_box, has_step, has_time;
    double origin[AXES], edges[AXES][AXES]; // the box's corner, and its three edge vectors
    uint64_t step;
    double time;
    FrameCut cut; // why reading the frame failed
} FrameHeader;

static inline size_t header_cell_count(const FrameHeader *header) {
    return header->columns.count - header->derived_count;
}

// Gives the table the frame's step, time and box.
void header_describe(const FrameHeader *header, Table *table);

double cosine_of_degrees(double degrees);

// Sets the box from the lengths a, b and c and the cosines of alpha, beta and gamma. The first edge
// lies along x, and the second in the plane of x and y.
void header_set_cell(FrameHeader *header, const double *lengths, const double *cosines);

// Finds any step and time in a comment or a title.
void header_read_clock(FrameHeader *header, Bytes comment);

// Whether the line has a word for each cell of the header's rows, and numbers where they belong.
bool header_fits_row(const FrameHeader *header, Bytes line);

// Sets `rows` from the line last taken.
bool header_set_rows(FrameHeader *header, const Lines *lines, Bytes text, Error *error) MUST_CHECK;

// Takes a line that a header cannot do without.
bool header_take_line(Lines *lines, Bytes *text, Error *error) MUST_CHECK;

// The frame's first row, which stays unconsumed. It is empty where the frame has none.
bool header_peek_row(const FrameHeader *header, const Lines *lines, Bytes *row,
                     Error *error) MUST_CHECK;

// Where a dump's next frame starts in `text`, or NULL. A run that is killed and then restarted may
// append it in the middle of a line.
const char *find_dump_frame(Bytes text);

// Marks the frame as cut by the one that starts at `next` in the window, moves there, and fails.
bool header_cut_by_next(FrameHeader *header, Lines *lines, const char *next, Error *error);

// The role that particle formats give to a scalar property of this name.
ColumnRole particle_role(Bytes name);

// The first line that is neither blank nor a comment.
bool peek_first_content(Source *source, Line *line, bool *follows_comment, Error *error) MUST_CHECK;

// The start of a format whose frames begin with a count. The texts are valid until the source is
// next extended.
typedef struct {
    bool has_count; // the first line that is neither blank nor a comment is a whole number
    bool follows_comment;
    uint64_t count;
    Line second, third; // the third is empty unless it is asked for and the count is over 0
} CountedStart;

bool peek_counted_start(Source *source, bool needs_third, CountedStart *start,
                        Error *error) MUST_CHECK;
