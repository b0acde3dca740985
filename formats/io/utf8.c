#include "formats/io/utf8.h"

#include "kernels/core/memory.h"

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

// Windows-1252 is Latin-1 but for these 32 bytes.
static uint32_t windows_character(uint8_t byte) {
    static const uint16_t from_0x80[] = {
        0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};
    return byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
}

char *utf8_copy(Bytes text, Error *error) {
    if (utf8_is_valid(text))
        return memory_text(text.data, text.size, error);
    char *copy = memory_zeroed(text.size + 1, UTF8_LONGEST, error);
    for (size_t i = 0, length = 0; copy && i < text.size; i++)
        length += utf8_encode(windows_character((uint8_t)text.data[i]), copy + length);
    return copy;
}
