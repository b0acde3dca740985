// Another program, started without a shell, that reads our bytes and writes to a descriptor.
#pragma once

#include <stddef.h>

#include "formats/io/pending_file.h"
#include "kernels/core/error.h"

typedef struct Subprocess Subprocess;

// Whether a folder on PATH has a program of this name.
bool subprocess_is_installed(const char *name);

// `arguments` start with the program's name, and end with NULL. `output` is its
// standard output. It is listed in `temporaries`, which hold one at a time, until it has ended.
Subprocess *subprocess_start(const char *const *arguments, int output, TemporaryFiles *temporaries,
                             Error *error) MUST_CHECK;

// Where the program has failed, these two quote what it printed.
bool subprocess_write(Subprocess *child, const void *bytes, size_t size, Error *error) MUST_CHECK;
// Ends its input, and waits for it to succeed.
bool subprocess_finish(Subprocess *child, Error *error) MUST_CHECK;

// Kills it if it still runs. Accepts NULL.
void subprocess_close(Subprocess *child);
