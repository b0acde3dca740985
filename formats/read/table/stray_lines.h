// A table is any text that is in no known format, so its own lines must show that it is one. The
// lines among its rows that are no rows tell a damaged table from frames, sections or fixed
// columns.
#pragma once

#include "formats/read/table/layout.h"
#include "formats/read/text/rows.h"

typedef struct {
    const TableLayout *layout;
    const bool *wanted;
} StrayContext;

// For RowFormat.classify, with a StrayContext.
StrayKind classify_stray_line(const void *context, Bytes line);

// Whether numbers follow the first of these lines, which is therefore no part of a footer.
bool is_among_rows(const StrayContext *context, const Table *table, const Occurrences *lines);

// Fails where the findings show that the rows which were read are not the whole of one table.
bool check_stray_lines(const StrayContext *context, const Findings *findings, const Table *table,
                       const Lines *lines, Error *error) MUST_CHECK;
