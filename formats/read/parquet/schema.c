#include "formats/read/parquet/schema.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/io/encoding.h"
#include "formats/read/columns/column_list.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

// The numbers in this file are those of parquet.thrift.
enum {
    ELEMENT_TYPE = 1,
    ELEMENT_TYPE_LENGTH,
    ELEMENT_REPETITION,
    ELEMENT_NAME,
    ELEMENT_CHILDREN,
    ELEMENT_CONVERTED_TYPE,
    ELEMENT_SCALE,
    ELEMENT_LOGICAL_TYPE = 10,
};
enum { REQUIRED, OPTIONAL, REPEATED };
enum {
    CONVERTED_UTF8,
    CONVERTED_DECIMAL = 5,
    CONVERTED_DATE,
    CONVERTED_TIME_MILLIS,
    CONVERTED_TIME_MICROS,
    CONVERTED_TIMESTAMP_MILLIS,
    CONVERTED_TIMESTAMP_MICROS,
    CONVERTED_UINT_8,
    CONVERTED_UINT_64 = 14,
};
enum {
    LOGICAL_STRING = 1,
    LOGICAL_DECIMAL = 5,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
    LOGICAL_INTEGER = 10,
    LOGICAL_NULL,
    LOGICAL_FLOAT16 = 15,
    LOGICAL_GEOMETRY = 17,
    LOGICAL_GEOGRAPHY,
};
enum { UNIT_MILLIS = 1, UNIT_MICROS, UNIT_NANOS };

enum { DEEPEST_FIELD = 100, LONGEST_NAME = 1024, LARGEST_SCALE = 300 };

typedef struct {
    Bytes name;
    int64_t type, type_length, repetition, children;
    int64_t logical, scale, unit;
    bool is_unsigned;
} SchemaElement;

// A union is a structure with one field, whose id says which it is.
static int64_t read_unit(ByteCursor *cursor, ThriftField outer) {
    int64_t unit = 0;
    thrift_enter(cursor, outer);
    for (ThriftField field = {0}; thrift_next(cursor, &field); thrift_skip(cursor, field))
        unit = field.id;
    return unit;
}

static void read_logical_type(ByteCursor *cursor, ThriftField outer, SchemaElement *element) {
    thrift_enter(cursor, outer);
    for (ThriftField kind = {0}; thrift_next(cursor, &kind) && thrift_enter(cursor, kind);) {
        element->logical = kind.id;
        for (ThriftField field = {0}; thrift_next(cursor, &field);)
            if (kind.id == LOGICAL_DECIMAL && field.id == 1)
                element->scale = thrift_integer(cursor, field);
            else if (kind.id == LOGICAL_INTEGER && field.id == 2)
                element->is_unsigned = !thrift_integer(cursor, field);
            else if ((kind.id == LOGICAL_TIME || kind.id == LOGICAL_TIMESTAMP) && field.id == 2)
                element->unit = read_unit(cursor, field);
            else
                thrift_skip(cursor, field);
    }
}

// Older writers give only a converted type.
static void adopt_converted_type(SchemaElement *element, int64_t type) {
    if (type == CONVERTED_UTF8) {
        element->logical = LOGICAL_STRING;
    } else if (type == CONVERTED_DECIMAL || type == CONVERTED_DATE) {
        element->logical = type == CONVERTED_DATE ? LOGICAL_DATE : LOGICAL_DECIMAL;
    } else if (type >= CONVERTED_TIME_MILLIS && type <= CONVERTED_TIMESTAMP_MICROS) {
        element->logical = type <= CONVERTED_TIME_MICROS ? LOGICAL_TIME : LOGICAL_TIMESTAMP;
        element->unit = UNIT_MILLIS + (type - CONVERTED_TIME_MILLIS) % 2;
    }
    element->is_unsigned = type >= CONVERTED_UINT_8 && type <= CONVERTED_UINT_64;
}

static SchemaElement read_element(ByteCursor *cursor) {
    SchemaElement element = {.name = bytes_of(""), .type = -1};
    int64_t converted_type = -1;
    int64_t *const integers[] = {[ELEMENT_TYPE] = &element.type,
                                 [ELEMENT_TYPE_LENGTH] = &element.type_length,
                                 [ELEMENT_REPETITION] = &element.repetition,
                                 [ELEMENT_CHILDREN] = &element.children,
                                 [ELEMENT_CONVERTED_TYPE] = &converted_type,
                                 [ELEMENT_SCALE] = &element.scale};
    for (ThriftField field = {0}; thrift_next(cursor, &field);)
        if (field.id < COUNT_OF(integers) && integers[field.id])
            *integers[field.id] = thrift_integer(cursor, field);
        else if (field.id == ELEMENT_NAME)
            element.name = thrift_text(cursor, field);
        else if (field.id == ELEMENT_LOGICAL_TYPE)
            read_logical_type(cursor, field, &element);
        else
            thrift_skip(cursor, field);
    if (!element.logical)
        adopt_converted_type(&element, converted_type);
    return element;
}

static bool is_valid_leaf(const SchemaElement *element) {
    const bool is_time = element->logical == LOGICAL_TIME || element->logical == LOGICAL_TIMESTAMP;
    return element->type >= PHYSICAL_BOOLEAN && element->type <= PHYSICAL_FIXED_BYTES &&
           (element->type != PHYSICAL_FIXED_BYTES ||
            (element->type_length > 0 && element->type_length <= INT32_MAX)) &&
           (element->logical != LOGICAL_DECIMAL ||
            (element->scale >= 0 && element->scale <= LARGEST_SCALE)) &&
           (!is_time || (element->unit >= UNIT_MILLIS && element->unit <= UNIT_NANOS));
}

// Before the format had types for shapes, they were bare bytes under these names.
static bool holds_shapes(const SchemaElement *element) {
    return element->type == PHYSICAL_BYTE_ARRAY &&
           (element->logical == LOGICAL_GEOMETRY || element->logical == LOGICAL_GEOGRAPHY ||
            (!element->logical && word_is_among(element->name, "geometry geom")));
}

static void interpret_bytes(const SchemaElement *element, ParquetField *field) {
    if (element->logical == LOGICAL_FLOAT16 && field->width == 2)
        field->cell = (CellType){CELL_FLOAT, 2, false};
    else if (holds_shapes(element))
        field->meaning = VALUES_POINTS;
    else
        field->meaning = element->logical == LOGICAL_DECIMAL ? VALUES_BIG_ENDIAN : VALUES_TEXT;
}

static void interpret_integers(const SchemaElement *element, ParquetField *field) {
    if (element->logical == LOGICAL_DATE)
        field->date_unit = DATE_DAYS;
    else if (element->logical == LOGICAL_TIMESTAMP)
        field->date_unit = (DateUnit)(DATE_MILLISECONDS + element->unit - UNIT_MILLIS);
    else if (element->logical == LOGICAL_TIME)
        field->divisor = pow(1000, (double)element->unit);
    const CellKind integer = element->is_unsigned ? CELL_UNSIGNED : CELL_SIGNED;
    field->cell.kind = field->date_unit != NO_DATES ? CELL_TIME : integer;
}

static ParquetField interpret_leaf(const SchemaElement *element) {
    const size_t widths[] = {1, 4, 8, 12, 4, 8, 0, (size_t)element->type_length};
    ParquetField field = {.physical = (PhysicalType)element->type,
                          .width = widths[element->type],
                          .cell = {CELL_FLOAT, (uint32_t)widths[element->type], false},
                          .divisor = 1};
    if (element->logical == LOGICAL_DECIMAL)
        field.divisor = pow(10, (double)element->scale);
    if (element->logical == LOGICAL_NULL) {
        field.meaning = VALUES_NONE;
    } else if (field.physical == PHYSICAL_BOOLEAN) {
        field.cell.kind = CELL_TIME; // which has a value for null
    } else if (field.physical == PHYSICAL_INT96) {
        field.meaning = VALUES_JULIAN_TIME;
        field.date_unit = DATE_NANOSECONDS;
    } else if (field.physical <= PHYSICAL_INT64) {
        interpret_integers(element, &field);
    } else if (field.physical >= PHYSICAL_BYTE_ARRAY) {
        interpret_bytes(element, &field);
    }
    return field;
}

typedef struct {
    ParquetSchema *schema;
    ByteCursor *cursor;
    uint64_t elements_left;
    char name[LONGEST_NAME];
    Error *error;
} SchemaWalk;

// What a field inherits from the groups around it.
typedef struct {
    size_t name_size;
    uint32_t depth, defined_level;
    bool is_repeated;
} Ancestry;

static bool add_field(SchemaWalk *walk, ParquetField field, Ancestry path, const char *suffix) {
    ParquetSchema *schema = walk->schema;
    if (schema->count == SERIES_MAX_COLUMNS)
        return column_limit_error(walk->error);
    (void)snprintf(walk->name + path.name_size, LONGEST_NAME - path.name_size, "%s", suffix);
    if (!memory_reserve((void *)&schema->fields, &schema->capacity, schema->count + 1, sizeof field,
                        walk->error) ||
        !(field.name = utf8_copy(bytes_of(walk->name), walk->error)))
        return false;
    schema->fields[schema->count++] = field;
    return true;
}

static bool add_leaf(SchemaWalk *walk, const SchemaElement *element, Ancestry path) {
    const uint64_t leaf = walk->schema->leaf_count++;
    if (path.is_repeated || !(is_valid_leaf(element) || byte_cursor_fail(walk->cursor)))
        return true;
    ParquetField field = interpret_leaf(element);
    field.leaf = leaf;
    field.defined_level = path.defined_level;
    if (field.meaning != VALUES_POINTS)
        return add_field(walk, field, path, "");
    ParquetField second = field;
    second.axis = 1;
    return add_field(walk, field, path, "_x") && add_field(walk, second, path, "_y");
}

// The elements list the tree depth first, from a root whose name and repetition mean nothing.
static bool read_subtree(SchemaWalk *walk, Ancestry path) {
    if (walk->elements_left-- == 0 || path.depth > DEEPEST_FIELD)
        return !byte_cursor_fail(walk->cursor);
    const SchemaElement element = read_element(walk->cursor);
    if (path.depth > 0) {
        (void)snprintf(walk->name + path.name_size, LONGEST_NAME - path.name_size, "%s%.*s",
                       path.depth > 1 ? "_" : "", (int)MIN_OF(element.name.size, LONGEST_NAME),
                       element.name.data);
        path.name_size = strlen(walk->name);
        path.defined_level += element.repetition == OPTIONAL;
        path.is_repeated |= element.repetition == REPEATED;
        if (element.children == 0 && element.type >= 0)
            return add_leaf(walk, &element, path);
    }
    path.depth++;
    for (int64_t i = 0; i < element.children && !walk->cursor->failed; i++)
        if (!read_subtree(walk, path))
            return false;
    return true;
}

bool parquet_schema_read(ParquetSchema *schema, ByteCursor *cursor, ThriftField list,
                         Error *error) {
    SchemaWalk walk = {schema, cursor, thrift_enter_list(cursor, list), "", error};
    if (!read_subtree(&walk, (Ancestry){0}))
        return false;
    if (walk.elements_left != 0)
        byte_cursor_fail(cursor);
    return true;
}

void parquet_schema_free(ParquetSchema *schema) {
    for (size_t i = 0; i < schema->count; i++)
        free(schema->fields[i].name);
    free(schema->fields);
}
