#include "bench/row.h"

#include <string.h>

double row_rate(const Row *row) {
    return row->state == ROW_MEASURED && row->ms > 0 ? row->amount / row->ms * 1e3 : 0;
}

static bool is_comparable(const Row *row, const Row *other) {
    const bool holds_for_suite = other->contender.part == PART_LIMIT && other->unit == UNIT_NONE;
    return other->state == ROW_MEASURED && other->contender.league == row->contender.league &&
           strcmp(other->suite, row->suite) == 0 &&
           (holds_for_suite || strcmp(other->case_name, row->case_name) == 0);
}

static const Row *fastest_with_part(Rows rows, const Row *row, Part part) {
    if (row->state != ROW_MEASURED || row->ms <= 0 || row->contender.league == LEAGUE_NONE)
        return NULL;
    const Row *fastest = NULL;
    for (size_t i = 0; i < rows.count; i++) {
        const Row *other = &rows.items[i];
        if (other->contender.part == part && is_comparable(row, other) &&
            (!fastest || other->ms < fastest->ms))
            fastest = other;
    }
    return fastest;
}

double row_share_of_limit(Rows rows, const Row *row) {
    const Row *limit = fastest_with_part(rows, row, PART_LIMIT);
    if (!limit)
        return 0;
    return row_rate(limit) > 0 ? row_rate(row) / row_rate(limit) : limit->ms / row->ms;
}

double row_ratio_to_peer(Rows rows, const Row *row) {
    const Row *peer = fastest_with_part(rows, row, PART_PEER);
    return peer && row->contender.part != PART_LIMIT ? peer->ms / row->ms : 0;
}
