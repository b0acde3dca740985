// All that is said on standard error. Any thread may call these.
#pragma once

#include <stdio.h>

#include "kernels/core/error.h"

// Prints each note and warning once, and shows progress where standard error is a terminal and the
// work has lasted a while.
extern const Reporter console_reporter;

// Silences the reporter. Errors are still printed.
void console_set_quiet(bool quiet);

void console_print_error(const Error *error);

// Takes the progress line off the terminal, as is needed before printing anything else there.
// A signal handler may call it.
void console_clear_progress(void);

// Prints text that may come from a file. Control characters and bytes that are not UTF-8 appear
// as \xNN. Returns the number of characters shown, for padding; with a NULL stream it only counts.
size_t console_print_text(FILE *stream, const char *text);
