// What render, info and check share: their common options, and the film that those describe.
#pragma once

#include "cmd/arguments.h"
#include "scenes/film/film.h"

// --size, --view and all else that a scene file can say, for a command's list of groups.
extern const OptionGroup picture_options, circle_options, figure_options, negated_options,
    camera_options;
#define SETTING_GROUPS                                                                             \
    &picture_options, &circle_options, &figure_options, &negated_options, &camera_options

extern const OptionGroup input_options; // how inputs are read, and --threads

typedef struct {
    FilmRequest request; // with the inputs in frame order, the pool and the console's reporter
    Settings *settings;
    char *joined[SETTING_COUNT]; // the values of an option that adds up when it is repeated
    Film *film;
    FileSet input_files;  // those that were named, and those that scenes led to
    uint64_t input_bytes; // in those inputs that are regular files
} Job;

// Checks the options and puts the inputs in order, without reading any. Close the job whether or
// not this succeeds, and do not move it.
bool job_prepare(Job *job, const Arguments *arguments, Error *error) MUST_CHECK;

// Whether there are several inputs, each with frames of its own.
bool job_has_inputs_in_turn(const Arguments *arguments);

// job_prepare(), then film_open().
bool job_open(Job *job, const Arguments *arguments, Error *error) MUST_CHECK;

void job_close(Job *job);
