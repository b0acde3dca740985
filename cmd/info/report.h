// What `circler info` prints.
#pragma once

#include "cmd/arguments.h"
#include "scenes/description.h"

// The picture options that draw the same pixels without a pass over the input, as "--name=value":
// those that were given, and all that was settled. Zeroed, it is empty.
typedef struct {
    char *words[SETTING_COUNT];
    size_t count;
} Fixes;

// Free them whether or not this succeeds.
bool fixes_make(Fixes *fixes, const Description *description, const Arguments *arguments,
                Error *error) MUST_CHECK;
void fixes_free(Fixes *fixes);

void report_as_text(const Description *description, const Fixes *fixes);
bool report_as_json(const Description *description, const Fixes *fixes, Error *error) MUST_CHECK;
