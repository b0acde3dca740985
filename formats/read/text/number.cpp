// fast_float is all templates, so this needs no C++ library at run time.
#include "formats/read/text/number.h"

#include <fast_float/fast_float.h>

namespace {

template <char Mark>
Number parse(const char *text, const char *end) {
    if (end - text > 1 && text[0] == '+' && text[1] != '-') // fast_float takes no plus sign
        text++;
    double value = 0;
    const fast_float::parse_options options(fast_float::chars_format::general, Mark);
    const auto result = fast_float::from_chars_advanced(text, end, value, options);
    return {value, result.ec == std::errc::invalid_argument ? nullptr : result.ptr};
}

} // namespace

// Flattening makes the mark a constant and keeps the parser's state in registers.
__attribute__((flatten)) Number number_parse(const char *text, const char *end) {
    return parse<'.'>(text, end);
}

__attribute__((flatten)) Number number_parse_comma(const char *text, const char *end) {
    return parse<','>(text, end);
}
