// What a command is. main() parses its line, answers --help, and turns failure into an exit status.
#pragma once

#include "cmd/arguments.h"

typedef struct {
    const char *name;
    const char *operands;      // as the usage line shows them, such as "INPUT..."
    const char *summary;       // one short line for the list of commands
    const char *description;   // for --help, already broken into lines of up to 80 columns
    const char *examples;      // for --help: lines indented by two spaces
    const char *const *common; // the options that --help lists first, ending with NULL; or NULL
    const OptionGroup *const *groups; // ends with NULL; the general options are added
    // Reports go to stdout, whose errors main() checks.
    bool (*run)(const Arguments *arguments, Error *error);
} Command;

extern const Command render_command;
extern const Command info_command;
extern const Command check_command;
extern const Command scenes_command;
extern const Command bench_command;
