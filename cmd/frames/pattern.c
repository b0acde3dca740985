#include "cmd/frames/pattern.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 20 };

bool pattern_parse(const char *text, NamePattern *pattern, Error *error) {
    *pattern = (NamePattern){0};
    if (strlen(text) >= PATH_MAX - MOST_DIGITS)
        return error_usage(error, "--output: the name is longer than %d bytes",
                           PATH_MAX - MOST_DIGITS - 1);
    int length = 0;
    for (const char *at = text; *at; at++) {
        const char *letter = at + 1 + strspn(at + 1, "0123456789");
        if (*at != '%' || *letter != 'd') {
            pattern->text[length++] = *at;
            at += at[0] == '%' && at[1] == '%';
            continue;
        }
        const unsigned long digits = strtoul(at + 1, NULL, 10);
        if (pattern->is_numbered || digits > MOST_DIGITS)
            return error_usage(error,
                               "--output: expected one frame number of up to %d digits, such as "
                               "%%04d, in \"%s\"; write %%%% for a percent sign",
                               MOST_DIGITS, text);
        pattern->is_numbered = true;
        pattern->place = length;
        pattern->digits = (int)digits;
        at = letter;
    }
    return true;
}

void pattern_name(const NamePattern *pattern, uint64_t frame, char name[PATH_MAX]) {
    char number[MOST_DIGITS + 1] = "";
    if (pattern->is_numbered)
        (void)snprintf(number, sizeof number, "%0*" PRIu64, MAX_OF(pattern->digits, 1), frame);
    char *end = mempcpy(name, pattern->text, (size_t)pattern->place);
    stpcpy(stpcpy(end, number), pattern->text + pattern->place);
}
