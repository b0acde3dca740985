// One command's line, split into options and operands. Options may stand anywhere. A long one may
// be abbreviated, and an abbreviation that a release accepted keeps its meaning.
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"

typedef struct {
    const char *name;  // without its dashes
    char letter;       // its short form, or 0
    const char *value; // what --help calls its value, such as "N"; NULL for a flag
    const char *help;  // one sentence without a full stop; --help wraps it
} Option;

typedef struct {
    const char *title; // its heading in --help; NULL carries on the group before
    const Option *options;
    size_t count;
} OptionGroup;

typedef struct {
    const Option *option;
    const char *value; // "" for a flag
} GivenOption;

typedef struct {
    GivenOption *given; // in the order of the command line
    size_t given_count;
    const char **operands;
    size_t operand_count;
} Arguments;

// -q and --help, which every command takes.
extern const OptionGroup general_options;

// `groups` ends with NULL, and argv[0] is the command's name. The result borrows argv's texts.
// Free it whether or not this succeeds.
bool arguments_parse(Arguments *arguments, const OptionGroup *const *groups, int argc, char **argv,
                     Error *error) MUST_CHECK;
void arguments_free(Arguments *arguments);

// NULL where neither the groups nor the general options have it.
const Option *option_with_name(const OptionGroup *const *groups, const char *name);

// The last value given for an option, or NULL.
const char *arguments_text(const Arguments *arguments, const char *name);
bool arguments_has(const Arguments *arguments, const char *name);

// These leave the result alone where the option is absent. A bad value is a usage error.
bool arguments_number(const Arguments *arguments, const char *name, uint64_t least, uint64_t most,
                      uint64_t *number, Error *error) MUST_CHECK;
// `choices` ends with NULL.
bool arguments_choice(const Arguments *arguments, const char *name, const char *const *choices,
                      size_t *index, Error *error) MUST_CHECK;

// Reads the decimal digits at `*text` and moves past them. False if there are none, or too many.
bool scan_whole_number(const char **text, uint64_t *number);
