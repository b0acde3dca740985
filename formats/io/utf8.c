#include "formats/io/utf8.h"

size_t utf8_encode(uint32_t code, char *output) {
    static const uint8_t lead_bits[] = {0x00, 0xC0, 0xE0, 0xF0};
    const size_t tail = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = tail; i > 0; i--, code >>= 6)
        output[i] = (char)(0x80 | (code & 0x3F));
    output[0] = (char)(lead_bits[tail] | code);
    return tail + 1;
}

// The length of the first character, or 0 where it is malformed.
static size_t character_length(Bytes text) {
    const uint8_t lead = (uint8_t)text.data[0];
    if (lead < 0x80)
        return 1;
    const size_t length = 2 + (size_t)(lead >= 0xE0) + (lead >= 0xF0);
    if (length > text.size)
        return 0;
    uint32_t code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((uint8_t)text.data[i] & 0x3FU);
    char proper[UTF8_LONGEST];
    const bool exists = code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
    return exists && utf8_encode(code, proper) == length && memcmp(proper, text.data, length) == 0
               ? length
               : 0;
}

bool utf8_is_valid(Bytes text) {
    while (text.size > 0) {
        const size_t length = character_length(text);
        if (length == 0)
            return false;
        text = bytes_after(text, length);
    }
    return true;
}
