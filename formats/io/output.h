// Output files that are complete or absent, however the process ends.
//
// A file is written without a name, or under a hidden one where the file system cannot do that,
// and takes its name only when it is whole. Symbolic links are followed. Standard output, pipes and
// devices are streams, and are written in place.
#pragma once

#include "formats/io/file_set.h"
#include "formats/io/pending_file.h"
#include "formats/write/writer.h"

typedef struct Output Output;

// What the caller keeps for all of its outputs.
typedef struct {
    FileSet *inputs; // no output replaces one of these; may be NULL
    TemporaryFiles *temporaries;
} Safeguards;

// "-" is standard output. Missing folders are created. An input is refused, and so is a path that
// fails output_may_replace().
Output *output_open(const char *path, Safeguards safeguards, Error *error) MUST_CHECK;

// Fails where the path, with its links followed, leads to a file that may be somebody's data: one
// that is not empty, not a picture, and not named as one.
bool output_may_replace(const char *path, Error *error) MUST_CHECK;

Sink output_sink(Output *output);

// Puts a file in place, replacing any earlier one. A stream is flushed, and may take more pictures.
bool output_commit(Output *output, Error *error) MUST_CHECK;

// Drops a file that was not committed. Accepts NULL.
void output_close(Output *output);

// Whether output_open() would write this path in place.
bool output_is_stream(const char *path);
