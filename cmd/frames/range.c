#include "cmd/frames/range.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/arguments.h"

// Small enough that no sum or product with a count of shards overflows.
#define HIGHEST_FRAME UINT64_C(1000000000)
#define UNRESOLVED_LAST (HIGHEST_FRAME + 1)

// Leaves `number` alone where there are no digits.
static bool scan_frame(const char **text, uint64_t *number) {
    return **text == ':' || **text == '\0' ||
           (scan_whole_number(text, number) && *number <= HIGHEST_FRAME);
}

static bool scan_range(const char *text, FrameRange *range) {
    *range = (FrameRange){0, RANGE_OPEN_END, 1};
    if (*text == '\0' || !scan_frame(&text, &range->first))
        return false;
    if (*text == '\0')
        range->end = range->first + 1;
    uint64_t *const later[] = {&range->end, &range->step};
    for (size_t i = 0; i < COUNT_OF(later) && *text == ':'; i++) {
        text++;
        if (!scan_frame(&text, later[i]))
            return false;
    }
    return *text == '\0' && range->step > 0;
}

bool range_parse(const char *text, FrameRange *range, Error *error) {
    if (strcmp(text, "last") == 0)
        *range = (FrameRange){UNRESOLVED_LAST, UNRESOLVED_LAST + 1, 1};
    else if (!scan_range(text, range))
        return error_usage(
            error,
            "--frames: expected last, K, A:B or A:B:STEP, in whole numbers up to %" PRIu64
            " with a step of at least 1, not \"%s\"",
            HIGHEST_FRAME, text);
    if (range->end <= range->first)
        return error_usage(error, "--frames: %s holds no frame; A:B runs from A to just before B",
                           text);
    return true;
}

bool range_resolve(FrameRange *range, Film *film, Error *error) {
    if (range->first != UNRESOLVED_LAST)
        return true;
    if (!film_count_frames(film, &range->end, error))
        return error_prefix(error, "--frames last");
    range->first = range->end - 1;
    return true;
}

uint64_t range_count(FrameRange range, uint64_t length) {
    const uint64_t end = MIN_OF(range.end, length);
    return end > range.first ? (end - range.first - 1) / range.step + 1 : 0;
}

bool range_check_against(FrameRange range, const Film *film, bool found_any,
                         const Reporter *reporter, Error *error) {
    const uint64_t length = film_known_length(film);
    if (length == UNKNOWN_FRAMES)
        return found_any ||
               error_set(error, "the input ends before frame %" PRIu64 "; frames count from 0",
                         range.first);
    if (range.first >= length)
        return error_set(error,
                         "there is no frame %" PRIu64 ": the input has %" PRIu64
                         ", and they count from 0",
                         range.first, length);
    if (range.end != RANGE_OPEN_END && range_count(range, length) < range_count(range, range.end))
        report_notice(reporter, NOTICE_WARNING,
                      "--frames goes past the input's last frame, which is %" PRIu64, length - 1);
    return true;
}
