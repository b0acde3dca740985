#include "formats/read/npy/header.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

enum { HEADER_LIMIT = 1 << 20, DEEPEST_NESTING = 16, LONGEST_NAME = 256 };

typedef struct {
    Bytes rest;
    NpyHeader *header;
    Error *error;
} HeaderParser;

static bool peek(HeaderParser *parser, char expected) {
    while (parser->rest.size > 0 && (is_blank(*parser->rest.data) || *parser->rest.data == '\n'))
        parser->rest = bytes_after(parser->rest, 1);
    return parser->rest.size > 0 && *parser->rest.data == expected;
}

static bool accept(HeaderParser *parser, const char *word) {
    if (!peek(parser, word[0]) || !bytes_start_with(parser->rest, word))
        return false;
    parser->rest = bytes_after(parser->rest, strlen(word));
    return true;
}

static bool fail(const HeaderParser *parser, const char *expected) {
    return error_set(parser->error, "the .npy header is damaged: expected %s at \"%.*s\"", expected,
                     EXCERPT(text_trim(parser->rest)));
}

static bool expect(HeaderParser *parser, const char *word) {
    return accept(parser, word) || fail(parser, word);
}

// After an item of a list: takes its comma, unless the list closes here.
static bool end_item(HeaderParser *parser, char closer) {
    return peek(parser, closer) || expect(parser, ",");
}

static bool take_string(HeaderParser *parser, Bytes *text) {
    accept(parser, "u"); // Python 2
    if (!peek(parser, '\'') && !peek(parser, '"'))
        return fail(parser, "a string");
    const Bytes rest = parser->rest;
    for (size_t at = 1; at < rest.size; at += rest.data[at] == '\\' ? 2 : 1) {
        if (rest.data[at] == rest.data[0]) {
            *text = (Bytes){rest.data + 1, at - 1};
            parser->rest = bytes_after(rest, at + 1);
            return true;
        }
    }
    return fail(parser, "a closed string");
}

// Stores the first NPY_MOST_DIMENSIONS lengths, but counts and multiplies them all.
static bool take_shape(HeaderParser *parser, uint64_t *shape, size_t *dimensions,
                       uint64_t *product) {
    *product = 1;
    if (!expect(parser, "("))
        return false;
    for (*dimensions = 0; !accept(parser, ")"); ++*dimensions) {
        Bytes digits = {parser->rest.data, 0};
        while (digits.size < parser->rest.size && is_digit(digits.data[digits.size]))
            digits.size++;
        uint64_t length = 0;
        if (!word_to_count(digits, &length))
            return fail(parser, "a length");
        parser->rest = bytes_after(parser->rest, digits.size);
        accept(parser, "L"); // Python 2
        if (*dimensions < NPY_MOST_DIMENSIONS)
            shape[*dimensions] = length;
        *product = claimed_product(*product, length);
        if (!end_item(parser, ')'))
            return false;
    }
    return true;
}

// Adds `count` elements in a row at the end of the item.
static bool add_fields(HeaderParser *parser, Bytes name, Dtype dtype, uint64_t count) {
    NpyHeader *header = parser->header;
    if (dtype.kind == DTYPE_COMPLEX) {
        dtype = (Dtype){DTYPE_FLOAT, dtype.size / 2, dtype.is_swapped, NO_DATES};
        count = claimed_product(count, 2);
    }
    const size_t first = header->columns.count;
    const ColumnType type = dtype_is_text(dtype) ? COLUMN_TEXT : COLUMN_NUMBER;
    if (dtype.kind != DTYPE_OPAQUE &&
        !(column_list_add_vector(&header->columns, name, type, count, parser->error) &&
          memory_reserve((void *)&header->fields, &header->field_capacity, header->columns.count,
                         sizeof(NpyField), parser->error)))
        return false;
    for (size_t i = first; i < header->columns.count; i++) {
        header->fields[i] = (NpyField){dtype, header->item_size + (i - first) * dtype.size};
        header->columns.items[i].dates = dtype.dates;
    }
    header->item_size = claimed_sum(header->item_size, claimed_product(count, dtype.size));
    return true;
}

static bool take_dtype(HeaderParser *parser, Bytes *type, Dtype *dtype) {
    if (!take_string(parser, type))
        return false;
    parser->header->has_unsupported_type = !dtype_parse(*type, dtype, parser->error);
    return !parser->header->has_unsupported_type;
}

static bool take_fields(HeaderParser *parser, const char *prefix, int depth);

// A name may come with a title, as ('title', 'name').
static bool take_name(HeaderParser *parser, Bytes *name) {
    if (!accept(parser, "("))
        return take_string(parser, name);
    return take_string(parser, name) && expect(parser, ",") && take_string(parser, name) &&
           expect(parser, ")");
}

// ('name', type) or ('name', type, shape), where the type is a string or another list of fields.
static bool take_field(HeaderParser *parser, const char *prefix, int depth) {
    Bytes name, type;
    if (!expect(parser, "(") || !take_name(parser, &name) || !expect(parser, ","))
        return false;
    char path[LONGEST_NAME];
    (void)snprintf(path, sizeof path, "%s%s%.*s", prefix, prefix[0] ? "_" : "", (int)name.size,
                   name.data);
    if (peek(parser, '['))
        return take_fields(parser, path, depth + 1) && end_item(parser, ')') &&
               (accept(parser, ")") ||
                error_set(parser->error, "field \"%s\" is an array of records: flatten it", path));
    Dtype dtype;
    uint64_t shape[NPY_MOST_DIMENSIONS], count = 1;
    size_t dimensions = 0;
    return take_dtype(parser, &type, &dtype) && end_item(parser, ')') &&
           (peek(parser, ')') || take_shape(parser, shape, &dimensions, &count)) &&
           expect(parser, ")") && add_fields(parser, bytes_of(path), dtype, count);
}

static bool take_fields(HeaderParser *parser, const char *prefix, int depth) {
    if (depth > DEEPEST_NESTING)
        return error_set(parser->error, "records are nested over %d deep", DEEPEST_NESTING);
    if (!expect(parser, "["))
        return false;
    while (!accept(parser, "]"))
        if (!take_field(parser, prefix, depth) || !end_item(parser, ']'))
            return false;
    return true;
}

static bool take_type(HeaderParser *parser) {
    parser->header->has_names = peek(parser, '[');
    if (parser->header->has_names)
        return take_fields(parser, "", 1);
    Bytes type = {0};
    Dtype dtype;
    if (!take_dtype(parser, &type, &dtype))
        return false;
    if (!parser->header->may_be_text && (dtype_is_text(dtype) || dtype.kind == DTYPE_OPAQUE))
        return error_set(parser->error, "the array's type, %.*s, is no number", EXCERPT(type));
    parser->header->has_names = dtype.kind == DTYPE_COMPLEX;
    return add_fields(parser, bytes_of("position"), dtype, 1);
}

static bool take_dictionary(HeaderParser *parser) {
    NpyHeader *header = parser->header;
    bool has_type = false, has_order = false, has_shape = false;
    bool ok = expect(parser, "{");
    while (ok && !accept(parser, "}")) {
        Bytes key;
        uint64_t items = 0;
        if (!take_string(parser, &key) || !expect(parser, ":"))
            return false;
        if (word_is(key, "descr") && !has_type) {
            ok = has_type = take_type(parser);
        } else if (word_is(key, "fortran_order")) {
            header->is_fortran_order = accept(parser, "True");
            ok = has_order = header->is_fortran_order || expect(parser, "False");
        } else if (word_is(key, "shape")) {
            ok = has_shape = take_shape(parser, header->shape, &header->dimensions, &items);
        } else {
            ok = error_set(parser->error, "the .npy header has the unexpected key \"%.*s\"",
                           EXCERPT(key));
        }
        ok = ok && end_item(parser, '}');
    }
    return ok && ((has_type && has_order && has_shape) ||
                  error_set(parser->error, "the .npy header lacks descr, fortran_order or shape"));
}

static bool peek_bytes(Source *source, size_t size, Error *error) {
    return source_extend(source, size, error) &&
           (source_window(source).size >= size ||
            error_set(error, "%s is cut short, in its .npy header", source_name(source)));
}

bool npy_header_read(NpyHeader *header, Source *source, Error *error) {
    enum { VERSION_AT = 6, LENGTH_AT = 8, LONGEST_PREFIX = 12 };
    const char *name = source_name(source);
    if (!peek_bytes(source, LONGEST_PREFIX, error))
        return false;
    if (!bytes_start_with(source_window(source), NPY_MAGIC))
        return error_set(error, "%s is not a .npy file", name);
    const uint8_t *prefix = (const uint8_t *)source_window(source).data;
    const int version = prefix[VERSION_AT];
    if (version < 1 || version > 3)
        return error_set(error, "%s is .npy version %d; expected 1, 2 or 3", name, version);
    const size_t text_at = version == 1 ? LENGTH_AT + 2 : LONGEST_PREFIX;
    size_t length = 0;
    for (size_t at = text_at; at > LENGTH_AT; at--)
        length = length << 8 | prefix[at - 1];
    if (length > HEADER_LIMIT)
        return error_set(error, "%s: the .npy header is longer than the limit of 1 MiB", name);
    header->size = text_at + length;
    if (!peek_bytes(source, header->size, error))
        return false;
    HeaderParser parser = {{source_window(source).data + text_at, length}, header, error};
    return take_dictionary(&parser) || error_prefix(error, "%s", name);
}

void npy_header_free(NpyHeader *header) {
    column_list_free(&header->columns);
    free(header->fields);
}
