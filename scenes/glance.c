#include "scenes/glance.h"

#include <ctype.h>
#include <string.h>

#include "formats/source.h"

static bool opens_at(const char *at, const char *end) {
    while (at < end && isspace((unsigned char)*at))
        at++;
    return at < end && (*at == '{' || *at == '[');
}

// Within one JSON value, a comma always comes between.
static bool opens_after(Bytes text, char closer) {
    const char *end = bytes_end(text);
    for (const char *at = text.data; (at = memchr(at, closer, (size_t)(end - at)));)
        if (opens_at(++at, end))
            return true;
    return false;
}

static bool is_one_still_scene(Bytes text) {
    // A scene is longer only by stating its length or reading a file. An escape could spell either.
    static const char *const DOUBTS[] = {"\"frames\"", "\"file\"", "\\"};
    if (!opens_at(text.data, bytes_end(text)))
        return false;
    for (size_t i = 0; i < COUNT_OF(DOUBTS); i++)
        if (memmem(text.data, text.size, DOUBTS[i], strlen(DOUBTS[i])))
            return false;
    return !opens_after(text, '}') && !opens_after(text, ']');
}

bool glance_finds_one_frame(const char *path) {
    Error ignored; // reading the input in earnest will meet it again
    Source *source = source_open(path, &ignored);
    const bool found =
        source && source_is_mapped(source) && is_one_still_scene(source_window(source));
    source_close(source);
    return found;
}
