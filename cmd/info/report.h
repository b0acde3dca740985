// What `circler info` prints.
#pragma once

#include "scenes/film/film.h"

// The picture options that draw the same pixels without a pass over the input, as "--name=value":
// those that were given, and all that was settled. Zeroed, it is empty.
typedef struct {
    char *words[SETTING_COUNT];
    size_t count;
} FixedOptions;

// Free them whether or not this succeeds.
bool fixed_options_make(FixedOptions *fixed, const FilmDescription *description,
                        Error *error) MUST_CHECK;
void fixed_options_free(FixedOptions *fixed);

void report_as_text(const FilmDescription *description, const FixedOptions *fixed);
bool report_as_json(const FilmDescription *description, const FixedOptions *fixed,
                    Error *error) MUST_CHECK;
