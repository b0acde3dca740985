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
// that is not empty, not a picture or video, and not named as one.
bool output_may_replace(const char *path, Error *error) MUST_CHECK;

Sink output_sink(Output *output);

// Otherwise it is a stream.
bool output_is_file(const Output *output);

// Before any bytes: has them all go to a program, and what that prints to the output. `arguments`
// start with its name, and end with NULL. Only one output at a time may have a program.
bool output_pass_through(Output *output, const char *const *arguments, Error *error) MUST_CHECK;

// Passes on the bytes so far, for a reader that waits for them.
bool output_flush(Output *output, Error *error) MUST_CHECK;

// After the last bytes: waits for any program, and puts a file in place of any earlier one.
bool output_commit(Output *output, Error *error) MUST_CHECK;

// Drops a file that was not committed. Accepts NULL.
void output_close(Output *output);

// Whether an earlier run may have finished this file. A power cut or a build tool can leave an
// empty one.
bool output_exists(const char *path);

// Whether output_open() would write this path in place.
bool output_is_stream(const char *path);
