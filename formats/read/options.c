#include "formats/read/options.h"

#include <ctype.h>

#include "formats/io/encoding.h"
#include "formats/read/reader.h"
#include "formats/read/text/words.h"

static bool set_format(ReadOptions *options, const char *text, Error *error) {
    options->format = text;
    return reader_named(text, error) != NULL;
}

static bool set_dataset(ReadOptions *options, const char *text, Error *error) {
    options->dataset = text;
    return text[0] || error_usage(error, "expected the path of a group or array");
}

static bool set_encoding(ReadOptions *options, const char *text, Error *error) {
    options->encoding = text;
    return encoding_check(text, error);
}

static bool set_separator(ReadOptions *options, const char *text, Error *error) {
    const uint8_t first = (uint8_t)text[0];
    if (word_is_among(bytes_of(text), "tab \\t"))
        options->separator = '\t';
    else if (word_is(bytes_of(text), "space"))
        options->separator = ' ';
    else if (strlen(text) == 1 && isascii(first) && !isalnum(first) && !strchr("\".+-\r\n", first))
        options->separator = text[0];
    else
        return error_usage(error,
                           "expected tab, space, or one ASCII character that is no letter, double "
                           "quote or part of a number, not \"%s\"",
                           text);
    return true;
}

static bool set_decimal_mark(ReadOptions *options, const char *text, Error *error) {
    options->decimal_mark = text[0];
    return strcmp(text, ".") == 0 || strcmp(text, ",") == 0 ||
           error_usage(error, "expected \".\" or \",\", not \"%s\"", text);
}

static bool set_header_line(ReadOptions *options, const char *text, Error *error) {
    uint64_t line = NO_HEADER;
    if (!word_is(bytes_of(text), "none") &&
        (!word_to_count(bytes_of(text), &line) || line == 0 || line == NO_HEADER))
        return error_usage(error, "expected none, or the header's line counted from 1, not \"%s\"",
                           text);
    options->header_line = line;
    return true;
}

static bool set_topology(ReadOptions *options, const char *text, Error *error) {
    options->topology = text;
    return (text[0] && strcmp(text, "-") != 0) ||
           error_usage(error, "expected the name of a file, not \"%s\"", text);
}

static const struct {
    ReadChoiceInfo info;
    bool (*set)(ReadOptions *options, const char *text, Error *error);
} CHOICES[READ_CHOICE_COUNT] = {
    [READ_FORMAT] = {{"input_format", "input-format", "FORMAT", NULL}, set_format},
    [READ_DATASET] = {{"dataset", "dataset", "PATH",
                       "the group or array inside an HDF5 or .npz file (default: the usual one)"},
                      set_dataset},
    [READ_ENCODING] = {{"encoding", "encoding", "NAME",
                        "the encoding of text, as iconv names it (default: UTF-8, UTF-16 or "
                        "Windows-1252)"},
                       set_encoding},
    [READ_SEPARATOR] = {{"separator", "separator", "C",
                         "what separates a table's cells: a character, tab or space"},
                        set_separator},
    [READ_DECIMAL] = {{"decimal", "decimal", "C", "a table's decimal mark: . or ,"},
                      set_decimal_mark},
    [READ_HEADER] = {{"header", "header", "LINE|none",
                      "the line, from 1, that names a table's columns"},
                     set_header_line},
    [READ_TOPOLOGY] = {{"topology", "topology", "FILE",
                        "a PDB, GRO or PSF file that names the atoms of a DCD or XTC trajectory"},
                       set_topology},
};

const ReadChoiceInfo *read_choice_info(ReadChoice choice) {
    return &CHOICES[choice].info;
}

bool read_options_set(ReadOptions *options, ReadChoice choice, const char *text, Error *error) {
    return CHOICES[choice].set(options, text, error);
}

bool read_options_have(const ReadOptions *options, ReadChoice choice) {
    const bool stated[READ_CHOICE_COUNT] = {
        [READ_FORMAT] = options->format,        [READ_DATASET] = options->dataset,
        [READ_ENCODING] = options->encoding,    [READ_SEPARATOR] = options->separator,
        [READ_DECIMAL] = options->decimal_mark, [READ_HEADER] = options->header_line,
        [READ_TOPOLOGY] = options->topology};
    return stated[choice];
}

static bool is_word_character(char c) {
    return isalnum((uint8_t)c) || c == '_';
}

bool text_names_column(const char *text, Bytes name) {
    for (const char *at = text; name.size > 0 && *at; at++)
        if (strncasecmp(at, name.data, name.size) == 0 && strlen(at) >= name.size &&
            (at == text || !is_word_character(at[-1])) && !is_word_character(at[name.size]))
            return true;
    return false;
}
