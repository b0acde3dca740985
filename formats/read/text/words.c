#include "formats/read/text/words.h"

#include <strings.h>

#include "formats/read/text/number.h"

Bytes text_trim(Bytes text) {
    while (text.size > 0 && is_blank(text.data[0]))
        text = bytes_after(text, 1);
    while (text.size > 0 && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

Bytes word_take(Bytes *text) {
    const Bytes rest = text_trim(*text);
    Bytes word = {rest.data, 0};
    while (word.size < rest.size && !is_blank(rest.data[word.size]))
        word.size++;
    *text = bytes_after(rest, word.size);
    return word;
}

size_t word_count(Bytes text) {
    size_t count = 0;
    while (word_take(&text).size > 0)
        count++;
    return count;
}

Bytes line_take(Bytes *text) {
    const char *feed = memchr(text->data, '\n', text->size);
    const Bytes line = bytes_between(text->data, feed ? feed : bytes_end(*text));
    *text = bytes_after(*text, line.size + (feed != NULL));
    return line;
}

bool words_match(Bytes a, Bytes b) {
    return a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

bool word_is(Bytes word, const char *expected) {
    return words_match(word, bytes_of(expected));
}

bool word_is_among(Bytes word, const char *choices) {
    for (Bytes rest = bytes_of(choices); rest.size > 0;)
        if (words_match(word, word_take(&rest)))
            return true;
    return false;
}

bool word_to_count(Bytes word, uint64_t *count) {
    *count = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (!is_digit(word.data[i]))
            return false;
        const uint64_t digit = (uint64_t)(word.data[i] - '0');
        *count = *count > (UINT64_MAX - digit) / 10 ? UINT64_MAX : *count * 10 + digit;
    }
    return word.size > 0;
}

bool word_to_number(Bytes word, double *value) {
    const Number number = number_parse(word.data, bytes_end(word));
    *value = number.value;
    if (!number.end || number.end == bytes_end(word))
        return number.end != NULL;
    // Fortran writes 1.5D+03. Without the point, 1D3 is likelier a name.
    char copy[64];
    const size_t at = (size_t)(number.end - word.data);
    if ((*number.end | 0x20) != 'd' || word.size > sizeof copy || !memchr(word.data, '.', at))
        return false;
    memcpy(copy, word.data, word.size);
    copy[at] = 'e';
    const Number fortran = number_parse(copy, copy + word.size);
    *value = fortran.value;
    return fortran.end == copy + word.size;
}

size_t leading_numbers(Bytes text, double *values, size_t capacity) {
    size_t count = 0;
    for (double value = 0; word_to_number(word_take(&text), &value); count++)
        if (count < capacity)
            values[count] = value;
    return count;
}
