// What --help and --version print.
#pragma once

#include <stdio.h>

#include "cmd/command.h"

void print_overview(FILE *stream, const Command *const *commands, size_t count);
void print_command_help(const Command *command);

// Starts CUDA, to list the GPUs.
void print_version(void);
