#include "bench/result.h"

#include <string.h>

double result_rate(const BenchResult *result) {
    return result->state == RESULT_MEASURED && result->ms > 0 ? result->amount / result->ms * 1e3
                                                              : 0;
}

static bool is_comparable(const BenchResult *result, const BenchResult *other) {
    const bool holds_for_suite = other->variant.role == VARIANT_LIMIT && other->unit == UNIT_NONE;
    return other->state == RESULT_MEASURED && other->variant.group == result->variant.group &&
           strcmp(other->suite, result->suite) == 0 &&
           (holds_for_suite || strcmp(other->case_name, result->case_name) == 0);
}

static const BenchResult *fastest_with_role(BenchResults results, const BenchResult *result,
                                            VariantRole role) {
    if (result->state != RESULT_MEASURED || result->ms <= 0 ||
        result->variant.group == COMPARISON_NONE)
        return NULL;
    const BenchResult *fastest = NULL;
    for (size_t i = 0; i < results.count; i++) {
        const BenchResult *other = &results.items[i];
        if (other->variant.role == role && is_comparable(result, other) &&
            (!fastest || other->ms < fastest->ms))
            fastest = other;
    }
    return fastest;
}

double result_share_of_limit(BenchResults results, const BenchResult *result) {
    const BenchResult *limit = fastest_with_role(results, result, VARIANT_LIMIT);
    if (!limit)
        return 0;
    return result_rate(limit) > 0 ? result_rate(result) / result_rate(limit)
                                  : limit->ms / result->ms;
}

double result_ratio_to_peer(BenchResults results, const BenchResult *result) {
    const BenchResult *peer = fastest_with_role(results, result, VARIANT_PEER);
    return peer && result->variant.role != VARIANT_LIMIT ? peer->ms / result->ms : 0;
}
