#include "formats/reader.h"

static const Reader readers[] = {{"json", NULL}};

const Reader *reader_named(const char *format, Error *error) {
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (strcmp(format, readers[i].name) == 0)
            return &readers[i];
    error_format(error, true, "unknown input format \"%s\": use json", format);
    return NULL;
}

const Reader *reader_choose(Source *source, const char *format, Error *error) {
    (void)source;
    return reader_named(format ? format : "json", error);
}
