// How inputs are read. One value goes from the command line to every reader.
#pragma once

#include "formats/io/bytes.h"
#include "formats/io/file_set.h"
#include "kernels/core/pool.h"

#define NO_HEADER UINT64_MAX

// A zero or NULL leaves the choice to the reader. What is pointed to must outlive the series.
typedef struct {
    const char *format;
    const char *dataset;  // a group or array within the file
    const char *encoding; // of text, as iconv names it
    char separator;       // a space stands for any run of blanks
    char decimal_mark;
    uint64_t header_line; // from 1, or NO_HEADER
    const char *topology; // the path of a file that names a trajectory's atoms
    bool strict;          // a row that would be skipped is an error
    bool is_merged;       // the input is one of several parts of the same frames
    // The values of the options that name columns, ending with NULL.
    const char *const *column_texts;
    Pool *pool;
    const Reporter *reporter;
    FileSet *opened_files; // for source_open()
} ReadOptions;

// The choices that both an option and a layer's key can state.
typedef enum {
    READ_FORMAT,
    READ_DATASET,
    READ_ENCODING,
    READ_SEPARATOR,
    READ_DECIMAL,
    READ_HEADER,
    READ_TOPOLOGY,
    READ_CHOICE_COUNT,
} ReadChoice;

typedef struct {
    const char *key, *option, *argument;
    const char *help; // NULL for READ_FORMAT, whose help is reader_names()
} ReadChoiceInfo;

const ReadChoiceInfo *read_choice_info(ReadChoice choice);

// Borrows the text. A bad one is a usage error.
bool read_options_set(ReadOptions *options, ReadChoice choice, const char *text,
                      Error *error) MUST_CHECK;
bool read_options_have(const ReadOptions *options, ReadChoice choice);

// Whether the value of an option that names columns has this name as a whole word.
bool text_names_column(const char *text, Bytes name);
