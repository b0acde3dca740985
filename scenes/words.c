#include "scenes/words.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/read/text/date.h"
#include "kernels/core/api.h"

enum { LONGEST_COMPARED = 64, LONGEST_NUMBER = 63 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, replacements and swaps of neighbours, whatever the letter case.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            const size_t replaced = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            row[j] = MIN_OF(replaced, MIN_OF(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN_OF(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void nearest_offer(Nearest *nearest, const char *candidate) {
    const size_t length = strnlen(nearest->word, LONGEST_COMPARED);
    const size_t other = strnlen(candidate, LONGEST_COMPARED);
    const size_t distance = edit_distance(nearest->word, length, candidate, other);
    const bool is_part = MIN_OF(length, other) >= 3 && (strcasestr(candidate, nearest->word) ||
                                                        strcasestr(nearest->word, candidate));
    const bool is_near = is_part || distance <= (MAX_OF(length, other) + 1) / 3;
    if (is_near && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

static bool parse_finite(const char *text, size_t length, double *number) {
    char word[LONGEST_NUMBER + 1], *end = NULL;
    if (length > LONGEST_NUMBER)
        return false;
    memcpy(word, text, length);
    word[length] = '\0';
    *number = strtod(word, &end);
    return end != word && end + strspn(end, " ") == word + length && isfinite(*number);
}

size_t words_to_numbers(const char *text, size_t length, double *numbers, size_t capacity) {
    const char *const end = text + length;
    for (size_t count = 0; count < capacity; count++) {
        const char *comma = memchr(text, ',', (size_t)(end - text));
        if (!parse_finite(text, (size_t)((comma ? comma : end) - text), &numbers[count]))
            return 0;
        if (!comma)
            return count + 1;
        text = comma + 1;
    }
    return 0;
}

size_t words_to_numbers_or_dates(const char *text, double *numbers, bool *are_dates,
                                 size_t capacity) {
    for (size_t count = 0; count < capacity; count++) {
        text += strspn(text, " ");
        const size_t length = strcspn(text, ",");
        are_dates[count] = date_parse((Bytes){text, length}, &numbers[count]);
        if (!are_dates[count] && words_to_numbers(text, length, &numbers[count], 1) != 1)
            return 0;
        if (text[length] == '\0')
            return count + 1;
        text += length + 1;
    }
    return 0;
}

NumberText number_text(double number) {
    NumberText result;
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(result.text, sizeof result.text, "%.*g", digits, number + 0.0); // no "-0"
        if (strtod(result.text, NULL) == number)
            break;
    }
    return result;
}
