#include "cmd/frames/order.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/api.h"

static const char DIGITS[] = "0123456789";

// The lengths of what all names share, before and after the number.
typedef struct {
    size_t prefix, suffix;
} Affixes;

static bool is_digit(char character) {
    return isdigit((unsigned char)character);
}

static Affixes find_affixes(const char *const *names, size_t count) {
    const char *first = names[0], *first_end = strchr(first, '\0');
    size_t prefix = strlen(first), suffix = prefix;
    for (size_t i = 1; i < count; i++) {
        const size_t length = strlen(names[i]);
        size_t same = 0;
        while (same < prefix && names[i][same] == first[same])
            same++;
        prefix = same;
        same = 0;
        while (same < MIN_OF(suffix, length) &&
               names[i][length - 1 - same] == *(first_end - 1 - same))
            same++;
        suffix = same;
    }
    while (prefix > 0 && is_digit(first[prefix - 1]))
        prefix--;
    // The digits after a lone "0." are a fraction, not a count.
    if (prefix >= 2 && strncmp(first + prefix - 2, "0.", 2) == 0 &&
        (prefix == 2 || !is_digit(first[prefix - 3])))
        prefix -= 2;
    return (Affixes){prefix, suffix - strspn(first_end - suffix, DIGITS)};
}

static bool has_number_between(const char *name, Affixes affixes) {
    const char *number = name + affixes.prefix, *end = strchr(name, '\0') - affixes.suffix;
    const char *point = number + strspn(number, DIGITS);
    return point > number &&
           (point == end || (*point == '.' && point + 1 + strspn(point + 1, DIGITS) == end));
}

// On the text itself, so that no number is too long to compare.
static int compare_numbers(const void *a, const void *b, void *context) {
    const Affixes *affixes = context;
    const char *numbers[] = {*(const char *const *)a, *(const char *const *)b};
    size_t whole[2], length[2];
    for (size_t i = 0; i < 2; i++) {
        numbers[i] += affixes->prefix;
        numbers[i] += strspn(numbers[i], "0");
        whole[i] = strspn(numbers[i], DIGITS);
        length[i] = strlen(numbers[i]) - affixes->suffix;
    }
    if (whole[0] != whole[1])
        return whole[0] < whole[1] ? -1 : 1;
    const int order = memcmp(numbers[0], numbers[1], MIN_OF(length[0], length[1]));
    return order ? order : (length[0] > length[1]) - (length[0] < length[1]);
}

static bool is_collated(const char *const *names, size_t count, const char *locale_name) {
    const locale_t locale = newlocale(LC_COLLATE_MASK, locale_name, NULL);
    if (!locale)
        return false;
    size_t i = 1;
    while (i < count && strcoll_l(names[i - 1], names[i], locale) < 0)
        i++;
    freelocale(locale);
    return i == count;
}

bool order_by_number(const char **names, size_t count) {
    if (count < 2)
        return false;
    Affixes affixes = find_affixes(names, count);
    bool is_in_order = true;
    for (size_t i = 0; i < count; i++) {
        if (!has_number_between(names[i], affixes))
            return false;
        is_in_order &= i == 0 || compare_numbers(&names[i - 1], &names[i], &affixes) <= 0;
    }
    // A shell sorts by bytes or by the user's locale.
    if (is_in_order || !(is_collated(names, count, "C") || is_collated(names, count, "")))
        return false;
    qsort_r((void *)names, count, sizeof *names, compare_numbers, &affixes);
    return true;
}
