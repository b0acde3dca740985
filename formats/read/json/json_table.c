// The first rows give the columns and their types. The input is then read from its start, and only
// the wanted columns are kept.
#include "formats/read/json/json_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/columns/column_list.h"
#include "formats/read/columns/memory_table.h"
#include "formats/read/json/json_probe.h"
#include "formats/read/json/json_rows.h"
#include "formats/read/series_base.h"
#include "formats/read/text/rows.h"
#include "formats/read/text/words.h"

enum { SAMPLE_BYTES = 2 << 20, BUFFER_ROWS = 4096 };

// What the cells of one path have held.
typedef struct {
    bool is_in_a_row;
    uint64_t numbers;
    Occurrences texts;
    bool has_fractions;
    bool loses_digits;    // as a number
    bool has_quoted_code; // such as "007"
} PathCounts;

typedef struct {
    Series series;
    Source *source;
    ReadOptions options;
    bool is_geographic;
    bool has_header_row; // the first row is an array of names
    Labels paths;
    ColumnList columns;
    size_t column_of_path[SERIES_MAX_COLUMNS]; // 1 + the column, or 0
    PathCounts counts[SERIES_MAX_COLUMNS];     // by path
    bool was_warned_of[SERIES_MAX_COLUMNS];    // by path
    bool keeps_digits[SERIES_MAX_COLUMNS];     // by column
    bool is_text[SERIES_MAX_COLUMNS];          // by column, as far as the rows have shown
    bool has_warned_of_omissions;
} JsonTable;

// One walk over the input.
typedef struct {
    JsonTable *self;
    Json json;
    JsonOmissions omissions;
    uint64_t rows;
    bool has_enough; // it was ended on purpose

    // For the sample.
    uint64_t sample_end;
    ColumnList header;

    // For a table.
    size_t wanted[SERIES_MAX_COLUMNS], wanted_count;
    RowBuffer *buffer;
    Table *table;
} JsonPass;

// A number in quotes is a number, as it is in CSV. Returns NaN for text or a missing cell.
static double count_cell(PathCounts *counts, const JsonRow *row, const JsonCell *cell) {
    const Bytes text = json_cell_text(row, cell);
    double number = cell->number;
    counts->is_in_a_row = true;
    if (cell->kind == JSON_TEXT) {
        const Value quoted = value_of(text);
        // Nothing in JSON shows whether the comma in "1,234" is a decimal mark.
        if (quoted.kind == VALUE_TEXT ||
            (quoted.kind == VALUE_AMBIGUOUS && quoted.mark == MARK_COMMA))
            note_occurrence(&counts->texts, row->line, text);
        else
            number = quoted.under[MARK_POINT];
        counts->has_quoted_code |= number_loses_digits(text);
    }
    counts->loses_digits = counts->loses_digits || number_loses_digits(text);
    counts->numbers += isnan(number) ? 0 : 1;
    counts->has_fractions |= !isnan(number) && number != floor(number);
    return number;
}

static bool path_holds_text(const PathCounts *counts) {
    return column_holds_text(counts->texts.count, counts->numbers, counts->has_fractions) ||
           (counts->has_quoted_code && !counts->has_fractions);
}

static bool is_row_of_names(const JsonRow *row) {
    for (size_t i = 0; i < row->cell_count; i++)
        if (row->cells[i].kind != JSON_TEXT ||
            word_to_number(json_cell_text(row, &row->cells[i]), &(double){0}))
            return false;
    return row->is_array && row->cell_count > 0;
}

// The name of a path's column: its keys and positions, joined by underscores.
static char *name_of_path(const char *path, Error *error) {
    path += path[0] == PATH_GEOJSON[0];
    char *name = memory_text(path, path[0] == PATH_ELEMENT[0] ? 0 : strlen(path), error);
    for (char *mark = name; mark && (mark = strpbrk(mark, PATH_KEY PATH_ELEMENT));)
        *mark = '_';
    return name;
}

// Whether a path has come for each option that names a column.
static bool has_named_columns(const JsonTable *self, bool *has_all, Error *error) {
    *has_all = true;
    for (const char *const *text = self->options.column_texts; text && *text && *has_all; text++) {
        *has_all = is_digit(**text);
        for (size_t path = 0; path < self->paths.count && !*has_all; path++) {
            char *name = name_of_path(self->paths.texts[path], error);
            if (!name)
                return false;
            *has_all = text_names_column(*text, bytes_of(name));
            free(name);
        }
    }
    return true;
}

static bool sample_row(void *context, const JsonRow *row, Error *error) {
    JsonPass *pass = context;
    JsonTable *self = pass->self;
    const bool is_header = pass->rows++ == 0 && is_row_of_names(row);
    self->has_header_row |= is_header;
    for (size_t index = 0; index < row->cell_count; index++) {
        const JsonCell *cell = &row->cells[index];
        if (!is_header)
            count_cell(&self->counts[cell->path], row, cell);
        else if (!column_list_add(&pass->header, json_cell_text(row, cell), COLUMN_TEXT, ROLE_NONE,
                                  error))
            return false;
        self->counts[cell->path].is_in_a_row = true;
    }
    if (json_offset(&pass->json) < pass->sample_end)
        return true;
    // A file is searched further for a key that an option names. A pipe would have to be kept.
    pass->sample_end *= 2;
    bool has_all = true;
    if (source_can_seek(self->source) && !has_named_columns(self, &has_all, error))
        return false;
    pass->has_enough = has_all;
    return !has_all;
}

static bool walk_input(JsonPass *pass, bool keeps_bytes, JsonRowVisitor *visit, Error *error) {
    JsonTable *self = pass->self;
    if (!source_seek(self->source, 0, error))
        return false;
    json_start(&pass->json, self->source);
    pass->json.error = error;
    pass->json.keeps_bytes = keeps_bytes;
    pass->rows = 0;
    const bool ok = json_walk_rows(&pass->json, self->is_geographic, &self->paths, visit, pass,
                                   &pass->omissions);
    json_finish(&pass->json);
    return ok || pass->has_enough;
}

static ColumnType type_of_path(const JsonTable *self, size_t path) {
    return path_holds_text(&self->counts[path]) ? COLUMN_TEXT : COLUMN_NUMBER;
}

// How many paths from this one on are the numbers of one array in a record; 0 if it starts none.
static size_t vector_width(const JsonTable *self, size_t path) {
    const char *first = self->paths.texts[path], *mark = strrchr(first, PATH_ELEMENT[0]);
    if (self->is_geographic || !mark || mark == first || strchr(first, PATH_KEY[0]))
        return 0;
    const size_t stem = (size_t)(mark + 1 - first);
    size_t width = 0;
    for (uint64_t position = 0; path + width < self->paths.count; width++) {
        const char *text = self->paths.texts[path + width];
        if (strncmp(text, first, stem) != 0 || !word_to_count(bytes_of(text + stem), &position) ||
            position != width + 1 || type_of_path(self, path + width) != COLUMN_NUMBER)
            break;
    }
    return width;
}

static bool has_property(const JsonTable *self, const char *name) {
    for (size_t path = 0; path < self->paths.count; path++)
        if (self->counts[path].is_in_a_row && strcmp(self->paths.texts[path], name) == 0)
            return true;
    return false;
}

// A feature's own position and id give way to properties of the same names.
static bool add_geojson_columns(JsonTable *self, Error *error) {
    static const struct {
        const char *path, *other_name;
        ColumnRole role;
    } OWN[] = {{PATH_GEOJSON "longitude", "point_longitude", ROLE_X},
               {PATH_GEOJSON "latitude", "point_latitude", ROLE_Y},
               {PATH_GEOJSON "altitude", "point_altitude", ROLE_Z},
               {PATH_GEOJSON "id", "feature_id", ROLE_NONE}};
    for (size_t i = 0; i < COUNT_OF(OWN); i++) {
        uint32_t path = 0;
        if (!labels_index(&self->paths, bytes_of(OWN[i].path), &path, error) ||
            (path >= SERIES_MAX_COLUMNS && !column_limit_error(error)))
            return false;
        if (OWN[i].role != ROLE_X && OWN[i].role != ROLE_Y && !self->counts[path].is_in_a_row)
            continue;
        const char *name =
            has_property(self, OWN[i].path + 1) ? OWN[i].other_name : OWN[i].path + 1;
        if (!column_list_add(&self->columns, bytes_of(name), type_of_path(self, path), OWN[i].role,
                             error))
            return false;
        self->column_of_path[path] = self->columns.count;
    }
    return true;
}

static bool add_path_columns(JsonTable *self, const ColumnList *header, size_t path, Error *error) {
    const char *text = self->paths.texts[path];
    const size_t width = vector_width(self, path);
    for (size_t i = 0; i < MAX_OF(width, 1); i++)
        self->column_of_path[path + i] = self->columns.count + i + 1;
    if (width > 1)
        return column_list_add_vector(&self->columns,
                                      bytes_between(text, strrchr(text, PATH_ELEMENT[0])),
                                      COLUMN_NUMBER, width, error);
    char *name = name_of_path(text, error);
    const bool has_places = type_of_path(self, path) == COLUMN_TEXT &&
                            text_is_place(bytes_of(self->counts[path].texts.first_text));
    const bool ok =
        name &&
        column_list_add(&self->columns,
                        bytes_of(path < header->count ? header->items[path].name : name),
                        type_of_path(self, path), has_places ? ROLE_PLACE : ROLE_NONE, error);
    free(name);
    return ok;
}

static bool make_schema(JsonTable *self, const JsonPass *sample, Error *error) {
    if (sample->rows == 0 && sample->omissions.features > 0)
        return error_set(
            error,
            "%s holds no points, only lines or polygons; convert those to points first, "
            "as by their centroids",
            self->series.name);
    if (self->is_geographic && !add_geojson_columns(self, error))
        return error_prefix(error, "%s", self->series.name);
    for (size_t path = 0; path < self->paths.count; path++)
        if (self->counts[path].is_in_a_row && self->column_of_path[path] == 0 &&
            !add_path_columns(self, &sample->header, path, error))
            return error_prefix(error, "%s", self->series.name);
    Schema *schema = &self->series.schema;
    *schema = (Schema){.columns = self->columns.items, .column_count = self->columns.count};
    for (size_t i = 0; i < schema->column_count; i++)
        schema->has_header |= schema->columns[i].name[0] != '\0';
    return schema->column_count > 0 ||
           error_set(error, "%s holds no rows of values", self->series.name);
}

static bool flush_rows(JsonPass *pass, Error *error) {
    source_report_progress(pass->self->source, pass->self->options.reporter);
    return memory_table_append(pass->table, &pass->buffer, 1, NULL, error) ||
           error_prefix(error, "%s", pass->self->series.name);
}

static bool store_cell(JsonPass *pass, const JsonRow *row, const JsonCell *cell, Error *error) {
    PathCounts *counts = &pass->self->counts[cell->path];
    const size_t column = pass->self->column_of_path[cell->path] - 1;
    RowBuffer *buffer = pass->buffer;
    if (column == SIZE_MAX) { // its key came too late to make a column
        note_occurrence(&counts->texts, row->line, bytes_of(""));
    } else if (!buffer->columns[column].values) {
        return true;
    } else if (!pass->self->is_text[column]) {
        buffer->columns[column].values[buffer->rows] = count_cell(counts, row, cell);
    } else if (cell->kind != JSON_NULL) {
        const Bytes text = text_trim(json_cell_text(row, cell));
        return label_is_missing(text) ||
               row_buffer_set_text(buffer, column, buffer->rows, text, error);
    }
    return true;
}

static bool store_row(void *context, const JsonRow *row, Error *error) {
    JsonPass *pass = context;
    RowBuffer *buffer = pass->buffer;
    if (pass->rows++ == 0 && pass->self->has_header_row)
        return true;
    if (!row_buffer_reserve(buffer, buffer->rows + 1, error))
        return false;
    for (size_t i = 0; i < pass->wanted_count; i++)
        buffer->columns[pass->wanted[i]].values[buffer->rows] = NAN;
    for (size_t i = 0; i < row->cell_count; i++)
        if (!store_cell(pass, row, &row->cells[i], error))
            return false;
    return ++buffer->rows < BUFFER_ROWS || flush_rows(pass, error);
}

static bool fill_table(JsonPass *pass, const bool *wanted, Error *error) {
    JsonTable *self = pass->self;
    memset(self->counts, 0, MIN_OF(self->paths.count, SERIES_MAX_COLUMNS) * sizeof *self->counts);
    pass->buffer = row_buffer_create(self->columns.count, wanted, error);
    pass->table = pass->buffer ? memory_table_create(self->columns.count, wanted, error) : NULL;
    for (size_t i = 0; pass->table && i < self->columns.count; i++)
        if (self->is_text[i])
            memory_table_mark_text(pass->table, i);
    const bool ok =
        pass->table && walk_input(pass, false, store_row, error) && flush_rows(pass, error);
    row_buffer_free(pass->buffer);
    if (!ok && pass->table)
        pass->table->close(pass->table);
    return ok;
}

// Marks the columns of numbers that the counts show to hold text, and returns the path of one; or
// SIZE_MAX.
static size_t revise_types(JsonTable *self) {
    size_t revised = SIZE_MAX;
    for (size_t path = 0; path < MIN_OF(self->paths.count, SERIES_MAX_COLUMNS); path++) {
        const PathCounts *counts = &self->counts[path];
        const size_t column = self->column_of_path[path] - 1;
        if (column == SIZE_MAX || self->is_text[column])
            continue;
        self->is_text[column] =
            self->columns.items[column].type == COLUMN_TEXT ||
            (self->keeps_digits[column] && counts->loses_digits) ||
            column_holds_text(counts->texts.count, counts->numbers, counts->has_fractions);
        revised = self->is_text[column] ? path : revised;
    }
    return revised;
}

static const char *column_name_of(const JsonTable *self, size_t path) {
    const char *name = self->columns.items[self->column_of_path[path] - 1].name;
    return name[0] ? name : self->paths.texts[path] + (self->paths.texts[path][0] != '\0');
}

static bool read_table(JsonPass *pass, const bool *wanted, Error *error) {
    JsonTable *self = pass->self;
    for (size_t i = 0; i < self->columns.count; i++)
        if (wanted[i])
            pass->wanted[pass->wanted_count++] = i;
    revise_types(self);
    while (fill_table(pass, wanted, error)) { // at most twice
        const size_t path = revise_types(self);
        if (path == SIZE_MAX)
            return true;
        pass->table->close(pass->table);
        if (!source_can_seek(self->source))
            return error_set(
                error,
                "%s: only its later rows show that column \"%s\" must be read as text, and a pipe "
                "cannot be read again: give the data as a file",
                self->series.name, column_name_of(self, path));
    }
    return false;
}

// Each thing is said once, however often the table is read.
static void warn_of_cells(JsonTable *self) {
    bool has_late_key = false;
    for (size_t path = 0; path < self->paths.count; path++) {
        const Occurrences *texts = &self->counts[path].texts;
        if (texts->count == 0 || self->was_warned_of[path])
            continue;
        self->was_warned_of[path] = true;
        if (self->column_of_path[path] > 0) {
            report_notice(
                self->options.reporter, NOTICE_WARNING,
                "%s:%" PRIu64
                ": \"%s\" in column \"%s\" is not a number, and counts as missing (%" PRIu64
                " such in all)",
                self->series.name, texts->first_line, texts->first_text, column_name_of(self, path),
                texts->count);
        } else if (!has_late_key) {
            report_notice(self->options.reporter, NOTICE_NOTE,
                          "%s:%" PRIu64
                          ": a key that the first rows lack is no column, unless the input is a "
                          "file and an option names it",
                          self->series.name, texts->first_line);
            has_late_key = true;
        }
    }
}

static bool report_omissions(JsonTable *self, const JsonOmissions *omissions, Error *error) {
    if (omissions->features > 0 && self->options.strict)
        return error_set(error, "%s:%" PRIu64 ": expected a point, not a line or polygon",
                         self->series.name, omissions->first_feature_line);
    if (omissions->features > 0 && !self->has_warned_of_omissions)
        report_notice(self->options.reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": lines and polygons are left out (%" PRIu64
                      " features in all)",
                      self->series.name, omissions->first_feature_line, omissions->features);
    if (omissions->arrays > 0 && !self->has_warned_of_omissions)
        report_notice(self->options.reporter, NOTICE_NOTE,
                      "%s:%" PRIu64 ": an array in a record gives columns only for its first 16 "
                      "numbers or texts; each record is one point",
                      self->series.name, omissions->first_array_line);
    self->has_warned_of_omissions = true;
    return true;
}

static bool json_table_read(Series *series, uint64_t frame, const bool *wanted, Table **table,
                            Error *error) {
    JsonTable *self = (JsonTable *)series;
    *table = NULL;
    if (frame > 0)
        return true;
    JsonPass *pass = memory_zeroed(1, sizeof *pass, error);
    if (!pass)
        return false;
    pass->self = self;
    if (read_table(pass, wanted, error)) {
        warn_of_cells(self);
        if (report_omissions(self, &pass->omissions, error))
            *table = pass->table;
        else
            pass->table->close(pass->table);
    }
    free(pass);
    return *table != NULL;
}

static void json_table_keep_digits(Series *series, size_t column) {
    ((JsonTable *)series)->keeps_digits[column] = true;
}

static void json_table_close(Series *series) {
    JsonTable *self = (JsonTable *)series;
    labels_free(&self->paths);
    column_list_free(&self->columns);
    source_close(self->source);
    free(self);
}

static bool read_schema(JsonTable *self, Error *error) {
    JsonPass *sample = memory_zeroed(1, sizeof *sample, error);
    if (!sample)
        return false;
    sample->self = self;
    sample->sample_end = SAMPLE_BYTES;
    const bool ok = json_is_geographic(self->source, &self->is_geographic, error) &&
                    walk_input(sample, !source_can_seek(self->source), sample_row, error) &&
                    make_schema(self, sample, error);
    column_list_free(&sample->header);
    free(sample);
    return ok;
}

Series *json_table_open(Source *source, ReadOptions options, Error *error) {
    static const Series methods = {.frames = 1,
                                   .read = json_table_read,
                                   .keep_digits = json_table_keep_digits,
                                   .close = json_table_close};
    JsonTable *self = series_create(sizeof *self, &methods, source, error);
    if (!self)
        return NULL;
    self->source = source;
    self->options = options;
    if (read_schema(self, error))
        return &self->series;
    json_table_close(&self->series);
    return NULL;
}
