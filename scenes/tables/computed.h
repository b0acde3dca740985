// A series made of another by formulas: with further columns, fewer rows, and dates as numbers.
// The source's columns keep their places.
#pragma once

#include "formats/read/series.h"

// What has been warned of. The files of a film share one, so that it is said once.
typedef struct {
    bool has_doubted_labels, has_kept_no_rows;
} FormulaWarnings;

typedef struct {
    uint32_t seed;
    double fps;
    uint64_t length;      // that the scene states, or 0; formulas with `frame` go on for so long
    uint64_t first_frame; // of the source, in the film
    Pool *pool;
    const Reporter *reporter;
    FormulaWarnings *warnings;
} ComputedSetup;

// It borrows the source, and every text that it is given. Give it those in the order of the
// functions here, and then finish it. Their errors name neither the file nor the option.
Series *computed_open(Series *source, const ComputedSetup *setup, Error *error) MUST_CHECK;

// NAME = VALUE, or several with commas between. A name that a column has replaces that column.
bool computed_define(Series *series, const char *text, Error *error) MUST_CHECK;

bool computed_filter(Series *series, const char *text, Error *error) MUST_CHECK;

// Adds a column that has the formula's text for its name.
bool computed_add_formula(Series *series, const char *text, Error *error) MUST_CHECK;

// Makes seconds of a column of dates, whatever their unit, or of one that holds them as text. Text
// may also be converted after finishing.
bool computed_convert_dates(Series *series, size_t column, Error *error) MUST_CHECK;

bool computed_finish(Series *series, Error *error) MUST_CHECK;

// Replaces the source's table of a frame, or one that the series made before a column was
// converted, by what read() would now give. After a failure it is as it was.
bool computed_remake(Series *series, uint64_t frame, const bool *wanted, Table **table,
                     Error *error) MUST_CHECK;
