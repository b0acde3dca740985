#include "scenes/glance.h"

#include "scenes/parse/outline.h"

static bool is_one_still_scene(Source *source, Error *error) {
    Json json;
    json_start(&json, source);
    json.error = error;
    const size_t size = outline_measure_still(&json);
    const bool is_alone = size > 0 && json_peek_at(&json, size) == JSON_END;
    json_finish(&json);
    return is_alone;
}

bool glance_finds_one_frame(const char *path) {
    Error ignored; // reading the input in earnest will meet it again
    Source *source = source_open(path, &ignored);
    const bool found = source && source_is_mapped(source) && is_one_still_scene(source, &ignored);
    source_close(source);
    return found;
}
