// .par: a count, then a row of "x y z vx vy vz r" for each particle.
#include "formats/read/particles/counted_frames.h"
#include "formats/read/particles/particles.h"
#include "formats/read/text/words.h"

static const Column par_columns[] = {
    {"x", COLUMN_NUMBER, ROLE_X, .dates = NO_DATES},
    {"y", COLUMN_NUMBER, ROLE_Y, .dates = NO_DATES},
    {"z", COLUMN_NUMBER, ROLE_Z, .dates = NO_DATES},
    {"vx", COLUMN_NUMBER, ROLE_NONE, .dates = NO_DATES},
    {"vy", COLUMN_NUMBER, ROLE_NONE, .dates = NO_DATES},
    {"vz", COLUMN_NUMBER, ROLE_NONE, .dates = NO_DATES},
    {"r", COLUMN_NUMBER, ROLE_RADIUS, .dates = NO_DATES},
};

static bool is_row(Bytes line) {
    return leading_numbers(line, NULL, 0) == COUNT_OF(par_columns) &&
           word_count(line) == COUNT_OF(par_columns);
}

static bool starts_frame(uint64_t count, Bytes second, Bytes third) {
    if (second.size == 0) // a blank line before the rows
        return is_row(third) && count > 0;
    // An XYZ comment may be seven numbers too, but then an element follows.
    return is_row(second) && (third.size == 0 || is_row(third) ||
                              (leading_numbers(third, NULL, 0) > 0 && word_count(third) != 4));
}

static bool read_header(Lines *lines, Bytes first_line, FrameHeader *header, Error *error) {
    header->has_names = true;
    for (size_t i = 0; i < COUNT_OF(par_columns); i++)
        if (!column_list_add(&header->columns, bytes_of(par_columns[i].name), par_columns[i].type,
                             par_columns[i].role, error))
            return false;
    return header_set_rows(header, lines, first_line, error);
}

bool par_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    CountedStart start;
    if (!peek_counted_start(source, false, &start, error))
        return false;
    const bool is_whole_frame = start.count == 1 && is_row(start.second.text);
    if (!is_whole_frame && !peek_counted_start(source, true, &start, error))
        return false;
    *matches =
        start.has_count && !start.follows_comment &&
        (!start.second.exists || starts_frame(start.count, start.second.text, start.third.text));
    return true;
}

Series *par_open(Source *source, ReadOptions context, Error *error) {
    return counted_frames_open(source, (CountedFormat){.read_header = read_header}, context, error);
}
