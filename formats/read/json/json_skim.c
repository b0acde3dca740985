#include "formats/read/json/json_skim.h"

enum { OUTSIDE = 1, INSIDE = 2 };

// The bytes to stop at outside a string, and inside one.
static const uint8_t STOPS[256] = {
    ['['] = OUTSIDE, [']'] = OUTSIDE,          ['{'] = OUTSIDE,
    ['}'] = OUTSIDE, ['"'] = OUTSIDE | INSIDE, ['\\'] = INSIDE,
};

// Goes past the next such byte, and returns it or JSON_END.
static inline int find(Json *json, JsonSkim *skim, unsigned where) {
    do {
        const uint8_t *bytes = (const uint8_t *)json->at;
        const size_t size = MIN_OF((size_t)(json->end - json->at), skim->reach);
        for (size_t i = skim->distance; i < size; i++)
            if (STOPS[bytes[i]] & where) {
                skim->distance = i + 1;
                return bytes[i];
            }
        skim->distance = MAX_OF(skim->distance, size);
    } while (skim->distance < skim->reach && json_byte(json, skim->distance) != JSON_END);
    return JSON_END;
}

bool json_skim_string(Json *json, JsonSkim *skim, Bytes *text) {
    for (int byte; (byte = find(json, skim, OUTSIDE)) != '"';) {
        if (byte == JSON_END)
            return false;
        if (byte == '[' || byte == '{' ? ++skim->depth > JSON_MAX_DEPTH : --skim->depth == 0)
            return false;
    }
    const size_t start = skim->distance;
    for (int byte; (byte = find(json, skim, INSIDE)) != '"'; skim->distance++) {
        if (byte == JSON_END)
            return false;
        skim->has_escape = true;
    }
    *text = (Bytes){json->at + start, skim->distance - 1 - start};
    return true;
}
