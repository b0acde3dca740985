// Readies the process for whatever started it and whatever will end it.
#pragma once

#include "formats/io/pending_file.h"
#include "kernels/core/error.h"

enum { EXIT_USAGE = 2 };

// For every output: these are removed when a signal or process_fail() ends the process.
extern TemporaryFiles process_temporary_files;

// For a command's other files: this is then called too, perhaps in a signal handler. NULL for none.
typedef bool ProcessCleanUp(void);
void process_set_clean_up(ProcessCleanUp *clean_up);

// After this, a signal that ends the run leaves no temporary file and no progress line, a closed
// pipe ends it silently, and an input that shrinks while it is mapped is a failure with a message.
void process_prepare(void);

// Ends the process as a failed command does, where other threads cannot be waited for.
_Noreturn void process_fail(const Error *error);

// The bytes that `ulimit -v` allows, as some schedulers set it; UINT64_MAX without a cap.
uint64_t process_address_cap(void);
