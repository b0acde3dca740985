#include "formats/read/parquet/parquet.h"

#include <ctype.h>
#include <stdlib.h>

#include "formats/read/columns/column_list.h"
#include "formats/read/parquet/columns.h"
#include "formats/read/series_base.h"
#include "formats/read/text/words.h"

typedef struct {
    Series series;
    ReadOptions options;
    ParquetParts parts;
    ColumnList columns;
    bool keeps_digits[SERIES_MAX_COLUMNS];
} Parquet;

static bool parquet_read(Series *series, uint64_t frame, const bool *wanted, Table **result,
                         Error *error) {
    const Parquet *self = (const Parquet *)series;
    *result = NULL;
    if (frame > 0)
        return true;
    TypedTable *table = typed_table_create(self->columns.count, self->parts.rows, error);
    if (!table)
        return false;
    if (parquet_read_columns(&self->parts, &series->schema, wanted, self->keeps_digits,
                             &self->options, table, error))
        *result = &table->table;
    else
        table->table.close(&table->table);
    return *result != NULL;
}

static void parquet_keep_digits(Series *series, size_t column) {
    ((Parquet *)series)->keeps_digits[column] = true;
}

static void parquet_close(Series *series) {
    Parquet *self = (Parquet *)series;
    parquet_parts_close(&self->parts);
    column_list_free(&self->columns);
    free(self);
}

// The names that pandas gives to an unnamed index, and GeoParquet to the fields of its points.
static ColumnRole role_of(const char *name) {
    if (bytes_start_with(bytes_of(name), "__index_level_") ||
        strcmp(name, "__null_dask_index__") == 0)
        return ROLE_COUNTER;
    static const char *const AXES[] = {"geometry_x geom_x", "geometry_y geom_y",
                                       "geometry_z geom_z"};
    for (unsigned i = 0; i < COUNT_OF(AXES); i++)
        if (word_is_among(bytes_of(name), AXES[i]))
            return ROLE_X + i;
    return ROLE_NONE;
}

static bool add_name(ColumnList *columns, const char *name, bool may_repeat, Error *error) {
    return (!may_repeat && column_list_find(columns, name) < columns->count) ||
           column_list_add(columns, bytes_of(name), COLUMN_NUMBER, role_of(name), error);
}

// The columns of all parts, then the keys of their folders.
static bool collect_names(const ParquetParts *parts, ColumnList *columns, Error *error) {
    for (size_t part = 0; part < parts->count; part++) {
        const ParquetSchema *schema = &parts->items[part].footer.schema;
        for (size_t i = 0; i < schema->count; i++) {
            const char *name = schema->fields[i].name;
            const bool is_in_place =
                i < columns->count && strcmp(columns->items[i].name, name) == 0;
            if (!is_in_place && !add_name(columns, name, part == 0, error))
                return false;
        }
    }
    for (size_t part = 0; part < parts->count; part++)
        for (size_t i = 0; i < parts->items[part].partition_count; i++)
            if (!add_name(columns, parts->items[part].partition[i].key, false, error))
                return false;
    return true;
}

static const char *kind_of(const ParquetField *field) {
    if (field->meaning == VALUES_TEXT)
        return "text";
    return field->date_unit != NO_DATES ? "dates" : "numbers";
}

static bool settle_type(const ParquetParts *parts, ColumnList *columns, size_t index,
                        Error *error) {
    Column *column = &columns->items[index];
    const ParquetField *first = NULL;
    const char *first_file = NULL;
    for (size_t i = 0; i < parts->count; i++) {
        const ParquetPart *part = &parts->items[i];
        const ParquetField *field = parquet_field_for(part, columns->items, index);
        const char *value = field ? NULL : parquet_partition_value(part, column->name);
        if (value && value[0] && !word_to_number(bytes_of(value), &(double){0}))
            column->type = COLUMN_TEXT;
        if (!field || field->meaning == VALUES_NONE)
            continue;
        if (!first) {
            first = field;
            first_file = source_name(part->source);
        }
        if (strcmp(kind_of(first), kind_of(field)) != 0)
            return error_set(error, "column \"%s\" holds %s in %s, but %s in %s", column->name,
                             kind_of(first), first_file, kind_of(field), source_name(part->source));
    }
    if (first) {
        column->type = first->meaning == VALUES_TEXT ? COLUMN_TEXT : COLUMN_NUMBER;
        column->dates = first->date_unit;
    }
    return true;
}

static bool make_schema(Parquet *self, Error *error) {
    ColumnList *columns = &self->columns;
    bool ok = collect_names(&self->parts, columns, error);
    for (size_t i = 0; ok && i < columns->count; i++)
        ok = settle_type(&self->parts, columns, i, error);
    self->series.schema =
        (Schema){.columns = columns->items, .column_count = columns->count, .has_header = true};
    return ok || error_prefix(error, "%s", self->series.name);
}

// A table's header may start with PAR1 too, but no control character follows it there.
bool parquet_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    enum { MAGIC_SIZE = 4, EXAMINED = 8 };
    (void)options;
    if (!source_starts_with(source, bytes_of("PAR"), matches, error) ||
        (*matches && !source_extend(source, EXAMINED, error)))
        return false;
    const Bytes head = source_window(source);
    *matches = false;
    if (bytes_start_with(head, PARQUET_MAGIC) || bytes_start_with(head, PARQUET_ENCRYPTED_MAGIC))
        for (size_t i = MAGIC_SIZE; i < MIN_OF(head.size, EXAMINED); i++)
            *matches |= (uint8_t)head.data[i] < ' ' && !isspace(head.data[i]);
    return true;
}

Series *parquet_open(Source *source, ReadOptions options, Error *error) {
    static const Series methods = {.frames = 1,
                                   .read = parquet_read,
                                   .keep_digits = parquet_keep_digits,
                                   .close = parquet_close};
    Parquet *self = series_create(sizeof *self, &methods, source, error);
    if (!self)
        return NULL;
    self->options = options;
    if (parquet_parts_open(&self->parts, source, options.opened_files, error) &&
        make_schema(self, error))
        return &self->series;
    parquet_close(&self->series);
    return NULL;
}
