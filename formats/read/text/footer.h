// Finds the totals and notes that spreadsheets have under a table's rows.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"

enum { FOOTER_LIMIT = 64 << 10 };

typedef struct {
    const char *start; // the end of the text, where it has no footer
    bool has_totals, has_notes;
    uint64_t lines_before_notes; // from `start`
} Footer;

// `text` is the end of a table of `width` columns, from the start of a row.
Footer footer_find(Bytes text, char separator, size_t width);
