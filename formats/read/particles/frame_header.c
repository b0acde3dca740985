#include "formats/read/particles/frame_header.h"

#include <math.h>

#include "formats/read/text/words.h"
#include "kernels/core/frame.h"

void header_describe(const FrameHeader *header, Table *table) {
    table->has_step = header->has_step;
    table->step = header->step;
    table->has_time = header->has_time;
    table->time = header->time;
    table->has_box = header->has_box;
    memcpy(table->box_origin, header->origin, sizeof table->box_origin);
    memcpy(table->box_edges, header->edges, sizeof table->box_edges);
    table_bound_box(table);
}

// By the sine, so that a right angle gives exactly 0.
double cosine_of_degrees(double degrees) {
    return sin((90 - degrees) * M_PI / 180);
}

void header_set_cell(FrameHeader *header, const double *lengths, const double *cosines) {
    const double sine = sqrt(1 - cosines[2] * cosines[2]);
    const double lean = (cosines[0] - cosines[1] * cosines[2]) / sine;
    const double directions[AXES][AXES] = {
        {1, 0, 0},
        {cosines[2], sine, 0},
        {cosines[1], lean, sqrt(1 - cosines[1] * cosines[1] - lean * lean)}};
    for (int edge = 0; edge < AXES; edge++)
        for (int axis = 0; axis < AXES; axis++)
            header->edges[edge][axis] = lengths[edge] * directions[edge][axis];
    header->has_box = lengths[0] > 0 && lengths[1] > 0;
}

// Removes the next word from a comment such as "Timestep: 10" or "i = 10, time = 0.5".
static Bytes take_comment_word(Bytes *comment) {
    static const char BETWEEN[] = " \t,;:=\"";
    while (comment->size > 0 && strchr(BETWEEN, comment->data[0]))
        *comment = bytes_after(*comment, 1);
    Bytes word = {comment->data, 0};
    while (word.size < comment->size && !strchr(BETWEEN, word.data[word.size]))
        word.size++;
    *comment = bytes_after(*comment, word.size);
    return word;
}

// A capital T is a temperature.
void header_read_clock(FrameHeader *header, Bytes comment) {
    for (Bytes key = take_comment_word(&comment), value; comment.size > 0; key = value) {
        value = take_comment_word(&comment);
        const int letter = key.size == 1 ? key.data[0] : '\0';
        if (!header->has_step && (letter == 'i' || word_is_among(key, "step timestep")))
            header->has_step = word_to_count(value, &header->step);
        if (!header->has_time && (letter == 't' || word_is(key, "time")))
            header->has_time = word_to_number(value, &header->time) && isfinite(header->time);
    }
}

bool header_fits_row(const FrameHeader *header, Bytes line) {
    for (size_t i = 0; i < header_cell_count(header); i++) {
        const Bytes word = word_take(&line);
        double number = 0;
        if (word.size == 0 ||
            (header->columns.items[i].type == COLUMN_NUMBER && !word_to_number(word, &number)))
            return false;
    }
    return word_count(line) == 0;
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

// Rows hardly ever hold a colon, and looking for one byte is several times quicker than memmem().
const char *find_dump_frame(Bytes text) {
    const size_t before = strlen("ITEM");
    for (Bytes rest = text; rest.size > before;) {
        const char *colon = memchr(rest.data + before, ':', rest.size - before);
        if (!colon)
            break;
        rest = bytes_between(colon - before, bytes_end(text));
        if (bytes_start_with(rest, "ITEM: TIME"))
            return rest.data;
        rest = bytes_after(rest, 1);
    }
    return NULL;
}

bool header_cut_by_next(FrameHeader *header, Lines *lines, const char *next, Error *error) {
    const Bytes passed = bytes_between(source_window(lines->source).data, next);
    uint64_t line_feeds = 0;
    for (size_t i = 0; i < passed.size; i++)
        line_feeds += passed.data[i] == '\n';
    lines_consume(lines, passed.size, line_feeds);
    header->cut = FRAME_CUT_BY_NEXT;
    error_format(
        error, false,
        "a frame starts before the previous one is complete, as when a killed run is restarted");
    return lines_locate(lines, lines->consumed + 1, error);
}

ColumnRole particle_role(Bytes name) {
    if (word_is_among(name, "id identifier"))
        return ROLE_ID;
    if (word_is_among(name, "radius radii"))
        return ROLE_RADIUS;
    return word_is(name, "diameter") ? ROLE_DIAMETER : ROLE_NONE;
}

bool peek_first_content(Source *source, Line *line, bool *follows_comment, Error *error) {
    *line = (Line){.text = bytes_of("")};
    *follows_comment = false;
    do {
        *follows_comment |= line->text.size > 0;
        if (!lines_peek(&(Lines){source, 0}, line->next, line, error))
            return false;
    } while (line->exists && line->next < LINE_LIMIT &&
             (line->text.size == 0 || line->text.data[0] == '#'));
    return true;
}

bool peek_counted_start(Source *source, bool needs_third, CountedStart *start, Error *error) {
    const Lines lines = {source, 0};
    Line first;
    *start = (CountedStart){.second.text = bytes_of(""), .third.text = bytes_of("")};
    if (!peek_first_content(source, &first, &start->follows_comment, error))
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
