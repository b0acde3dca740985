// Text as Windows and old Macs save it.
#include "formats/io/decoders/decoder.h"
#include "formats/io/utf8.h"

enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_MASK = 0xFC00 };
enum { REPLACEMENT_CHARACTER = 0xFFFD };

static uint32_t unit_at(const char *data, bool is_big) {
    return (uint32_t)(uint8_t)data[!is_big] << 8 | (uint8_t)data[is_big];
}

// Returns the bytes that the first character takes, or 0 where they have not all arrived.
static size_t utf16_character(Bytes input, bool is_big, uint32_t *code) {
    if (input.size < 2)
        return 0;
    const uint32_t first = unit_at(input.data, is_big);
    *code = (first & SURROGATE_MASK) == LOW_SURROGATE ? REPLACEMENT_CHARACTER : first;
    if ((first & SURROGATE_MASK) != HIGH_SURROGATE)
        return 2;
    if (input.size < 4)
        return 0;
    const uint32_t second = unit_at(input.data + 2, is_big);
    const bool is_pair = (second & SURROGATE_MASK) == LOW_SURROGATE;
    *code = is_pair ? 0x10000 + ((first - HIGH_SURROGATE) << 10) + (second - LOW_SURROGATE)
                    : REPLACEMENT_CHARACTER;
    return is_pair ? 4 : 2;
}

static bool utf16_step(DecoderStep *step, bool is_big, Error *error) {
    Bytes input = step->input;
    size_t written = 0;
    while (step->room - written >= UTF8_LONGEST) {
        uint32_t code = 0;
        const size_t used = utf16_character(input, is_big, &code);
        if (used == 0)
            break;
        input = bytes_after(input, used);
        written += utf8_encode(code, step->output + written);
    }
    step->input = input;
    step->written = written;
    if (written == 0 && step->is_last && input.size > 0)
        return error_set(error, "the UTF-16 text is cut short, in the middle of a character");
    return true;
}

static bool utf16_little_step(void *state, DecoderStep *step, Error *error) {
    (void)state;
    return utf16_step(step, false, error);
}

static bool utf16_big_step(void *state, DecoderStep *step, Error *error) {
    (void)state;
    return utf16_step(step, true, error);
}

static bool return_step(void *state, DecoderStep *step, Error *error) {
    (void)state;
    (void)error;
    step->written = MIN_OF(step->input.size, step->room);
    for (size_t i = 0; i < step->written; i++)
        step->output[i] = (char)(step->input.data[i] == '\r' ? '\n' : step->input.data[i]);
    step->input = bytes_after(step->input, step->written);
    return true;
}

const Decoder utf16_little_decoder = {0, utf16_little_step};
const Decoder utf16_big_decoder = {0, utf16_big_step};
const Decoder return_decoder = {0, return_step};
