#include "formats/read/text/value.h"

#include <float.h>
#include <math.h>

#include "formats/read/text/number.h"
#include "formats/read/text/words.h"

enum { LONGEST_NUMBER = 96 };

static const char mark_characters[MARK_COUNT] = {'.', ','};

// The length of the thousands separator at the start of `text`, if three digits follow it.
static size_t group_mark_length(Bytes text, DecimalMark mark) {
    const char *const marks[] = {mark == MARK_POINT ? "," : ".",
                                 " ",
                                 "'",
                                 "\xA0", // the no-break space of Windows-1252
                                 "\u00A0",
                                 "\u202F",
                                 "\u2019"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (!bytes_start_with(text, marks[i]))
            continue;
        const Bytes rest = bytes_after(text, strlen(marks[i]));
        size_t digits = 0;
        while (digits < rest.size && is_digit(rest.data[digits]))
            digits++;
        return digits == 3 ? strlen(marks[i]) : 0;
    }
    return 0;
}

// Respells the number as C does, and reads that. NaN where it is no number under this mark.
static double read_under(Bytes text, DecimalMark mark) {
    char plain[LONGEST_NUMBER];
    size_t size = 0;
    const bool has_long_minus = bytes_start_with(text, "\u2212");
    if (has_long_minus || text.data[0] == '-' || text.data[0] == '+') {
        plain[size++] = text.data[0] == '+' ? '+' : '-';
        text = bytes_after(text, has_long_minus ? strlen("\u2212") : 1);
    }
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[digits]))
        digits++;
    bool may_group = digits >= 1 && digits <= 3 && text.data[0] != '0';
    while (text.size > 0) {
        const char c = text.data[0];
        const size_t skipped = may_group && !is_digit(c) ? group_mark_length(text, mark) : 0;
        text = bytes_after(text, MAX_OF(skipped, 1));
        if (skipped > 0)
            continue;
        if (c == mark_characters[!mark] || (c == ',' && text.size == 0))
            return NAN;
        may_group = may_group && is_digit(c);
        plain[size++] = (char)(c == ',' ? '.' : c);
    }
    double number = 0;
    return word_to_number((Bytes){plain, size}, &number) ? number : NAN;
}

static bool says_missing(Bytes text) {
    return text.size == 0 ||
           (text.size < 8 &&
            word_is_among(text, "NA N/A N.A. NaN <NA> null none nil missing - -- --- . ? \\N "
                                "\u2013 \u2014 #N/A #DIV/0! #VALUE! #NUM! #REF! #NAME? #NULL!"));
}

// Cuts "°" or "° W" from the end of an angle, and returns the sign that it gives.
static double cut_degrees(Bytes *text) {
    const char *mark = memchr(text->data, '\xB0', text->size); // with 0xC2 before it, in UTF-8
    if (!mark || mark == text->data)
        return 1;
    const Bytes side = text_trim(bytes_between(mark + 1, bytes_end(*text)));
    const Bytes number = text_trim(bytes_between(text->data, mark - (mark[-1] == '\xC2')));
    if (number.size == 0 ||
        (side.size > 0 && !(word_is_among(side, "N E S W") && is_digit(number.data[0]))))
        return 1;
    *text = number;
    return word_is_among(side, "S W") ? -1 : 1;
}

static Value value_of_unusual(Bytes text) {
    const Value none = {VALUE_TEXT, MARK_POINT, {NAN, NAN}};
    if (text.size > LONGEST_NUMBER)
        return none;
    const double sign = cut_degrees(&text);
    const double point = sign * read_under(text, MARK_POINT);
    const double comma = sign * read_under(text, MARK_COMMA);
    if (isnan(point) && isnan(comma))
        return none;
    if (isnan(point))
        return (Value){VALUE_SURE, MARK_COMMA, {comma, comma}};
    if (isnan(comma))
        return (Value){VALUE_SURE, MARK_POINT, {point, point}};
    return (Value){point == comma ? VALUE_PLAIN : VALUE_AMBIGUOUS,
                   memchr(text.data, ',', text.size) ? MARK_COMMA : MARK_POINT,
                   {point, comma}};
}

Value value_of(Bytes text) {
    const Number number = number_parse(text.data, bytes_end(text));
    const bool is_ordinary = number.end == bytes_end(text);
    if (is_ordinary ? isnan(number.value) : says_missing(text))
        return (Value){VALUE_MISSING, MARK_POINT, {NAN, NAN}};
    const char *point = is_ordinary ? memchr(text.data, '.', text.size) : NULL;
    if (!is_ordinary || (point && bytes_end(text) - point == 4))
        return value_of_unusual(text);
    return (Value){point ? VALUE_SURE : VALUE_PLAIN, MARK_POINT, {number.value, number.value}};
}

bool label_is_missing(Bytes text) {
    static const char *const spellings[] = {"NA", "NaN", "nan", "N/A", "#N/A", "<NA>", "NULL"};
    for (size_t i = 0; text.size <= 4 && i < COUNT_OF(spellings); i++)
        if (text.size == strlen(spellings[i]) && bytes_start_with(text, spellings[i]))
            return true;
    return text.size == 0;
}

bool column_holds_text(uint64_t texts, uint64_t numbers, bool has_fractions) {
    return texts > numbers || (!has_fractions && texts >= 3 && texts > numbers / 100);
}

bool number_loses_digits(Bytes text) {
    enum { EXACT_DIGITS = 15 };
    const Bytes digits = bytes_after(text, text.size > 0 && text.data[0] == '-');
    uint64_t whole = 0;
    return digits.size > 1 && (digits.data[0] == '0' || digits.size > EXACT_DIGITS) &&
           word_to_count(digits, &whole) &&
           (digits.data[0] == '0' || whole >= UINT64_C(1) << DBL_MANT_DIG);
}

bool text_is_place(Bytes text) {
    enum { FEWEST_DECIMALS = 3 }; // an estimate's bounds, as in "3.2 (1.15, 5.30)", have fewer
    const char *at = text.data, *end = bytes_end(text);
    for (const char *c = at; c < end; c++)
        at = *c == '(' || *c == '[' ? c + 1 : at;
    size_t count = 0;
    bool is_fine = false;
    for (; at < end && *at != ')' && *at != ']'; count++) {
        const char *start = at;
        while (at < end && (is_blank(*at) || *at == ',' || *at == ';'))
            at++;
        const char *after = number_parse(at, end).end;
        if (!after || (count > 0 && at == start))
            return false;
        const char *point = memchr(at, '.', (size_t)(after - at));
        is_fine |= point && after - point > FEWEST_DECIMALS;
        at = after;
    }
    return is_fine && (count == 2 || count == 3);
}
