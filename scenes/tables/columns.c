#include "scenes/tables/columns.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/read/text/words.h"
#include "scenes/words.h"

ColumnLabel column_label(const Schema *schema, size_t column) {
    ColumnLabel label;
    const char *name = schema->columns[column].name;
    if (name[0])
        (void)snprintf(label.text, sizeof label.text, "\"%.60s\"", name);
    else
        (void)snprintf(label.text, sizeof label.text, "%zu", column + 1);
    return label;
}

ColumnLabel setting_name(const Style *options, SettingId id) {
    const SettingInfo *info = setting_info(id);
    const char *dashes = info->option[1] ? "--" : "-";
    ColumnLabel label;
    (void)snprintf(label.text, sizeof label.text, "%s%s", style_has(options, id) ? dashes : "",
                   style_has(options, id) ? info->option : info->key);
    return label;
}

bool error_list_columns(Error *error, const Schema *schema) {
    const size_t room = sizeof error->message - 4 * (size_t)COLUMN_LABEL_SIZE;
    size_t listed = 0;
    for (; listed < schema->column_count && strlen(error->message) < room; listed++)
        if (!schema->columns[listed].is_internal)
            error_append(error, "%s%s%s", listed ? ", " : ". The columns are ",
                         column_label(schema, listed).text,
                         schema->columns[listed].type == COLUMN_TEXT ? " (text)" : "");
    if (listed < schema->column_count)
        error_append(error, " and %zu more", schema->column_count - listed);
    if (schema->defaults.holds_only_positions && schema->column_count == 3)
        error_append(error, "; --topology FILE adds names, types and elements");
    return false;
}

static size_t column_matching(const Schema *schema, const char *text,
                              int (*compare)(const char *, const char *)) {
    for (size_t i = 0; i < schema->column_count; i++)
        if (!schema->columns[i].is_internal && compare(schema->columns[i].name, text) == 0)
            return i;
    return NO_COLUMN;
}

bool is_column_number(const char *text) {
    return text[strspn(text, "0123456789")] == '\0';
}

size_t column_called(const Schema *schema, const char *text) {
    size_t column = column_matching(schema, text, strcmp);
    if (column == NO_COLUMN)
        column = column_matching(schema, text, strcasecmp);
    if (column != NO_COLUMN || !is_column_number(text))
        return column;
    const unsigned long long number = strtoull(text, NULL, 10);
    return number >= 1 && number <= schema->column_count && !schema->columns[number - 1].is_internal
               ? number - 1
               : NO_COLUMN;
}

bool column_find(const Series *series, const char *option, const char *text, size_t *column,
                 Error *error) {
    const Schema *schema = &series->schema;
    *column = column_called(schema, text);
    if (*column != NO_COLUMN)
        return true;

    Nearest nearest = {.word = text};
    for (size_t i = 0; i < schema->column_count; i++)
        nearest_offer(&nearest, schema->columns[i].name);
    error_format(error, false, "%s: %s: there is no column \"%.80s\"", series->name, option, text);
    if (nearest.best)
        error_append(error, " (did you mean \"%.80s\"?)", nearest.best);
    return error_list_columns(error, schema);
}

size_t column_with_role(const Schema *schema, ColumnRole role) {
    for (size_t i = 0; i < schema->column_count; i++)
        if (schema->columns[i].role == role)
            return i;
    return NO_COLUMN;
}

void column_plain_name(const Column *column, char plain[PLAIN_NAME_SIZE]) {
    const char *name = column->role == ROLE_FORMULA ? "" : column->name;
    size_t end = strcspn(name, "([");
    // "c_pos[1]" is numbered, and has no unit.
    if (end == 0 || (name[end] && isdigit((unsigned char)name[end + 1]) && name[end + 2] == ']'))
        end = strlen(name);
    size_t length = 0;
    for (size_t i = 0; i < end && length + 1 < PLAIN_NAME_SIZE; i++) {
        const unsigned char letter = (unsigned char)name[i];
        if (isalnum(letter) || letter >= 128)
            plain[length++] = (char)tolower(letter);
    }
    plain[length] = '\0';
}

int column_box_axis(const Column *column) {
    const ColumnRole role =
        column->role == ROLE_NONE && word_is_among(bytes_of(column->name), "xu yu zu x y z")
            ? role_of_name((char[]){column->name[0], '\0'})
            : column->role;
    return role >= ROLE_X && role <= ROLE_Z ? (int)(role - ROLE_X) : NO_AXIS;
}

size_t column_named(const Schema *schema, ColumnType type, const char *names) {
    for (size_t i = 0; i < schema->column_count; i++) {
        char plain[PLAIN_NAME_SIZE];
        column_plain_name(&schema->columns[i], plain);
        if (schema->columns[i].type == type && word_is_among(bytes_of(plain), names))
            return i;
    }
    return NO_COLUMN;
}

ColumnRole role_of_name(const char *name) {
    static const char *const NAMES[] = {
        [ROLE_X] = "x",     [ROLE_Y] = "y",         [ROLE_Z] = "z",       [ROLE_RADIUS] = "r",
        [ROLE_RED] = "red", [ROLE_GREEN] = "green", [ROLE_BLUE] = "blue", [ROLE_ALPHA] = "alpha"};
    for (ColumnRole role = 0; role < COUNT_OF(NAMES); role++)
        if (NAMES[role] && strcmp(name, NAMES[role]) == 0)
            return role;
    return strcmp(name, "radius") == 0 ? ROLE_RADIUS : ROLE_NONE;
}

bool column_is_text(const Series *series, const Table *table, size_t column) {
    size_t count = 0;
    return column != NO_COLUMN && (series->schema.columns[column].type == COLUMN_TEXT ||
                                   (table && table->labels(table, column, &count)));
}

enum { COPY_TASK_ROWS = 1 << 14 };

typedef struct {
    const Table *table;
    const size_t *columns;
    size_t column_count;
    double *const *values;
} CopyJob;

static void copy_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    const CopyJob *job = context;
    const uint64_t first = (uint64_t)task * COPY_TASK_ROWS;
    double *values[SERIES_MAX_COLUMNS];
    for (size_t i = 0; i < job->column_count; i++)
        values[i] = job->values[i] + first;
    job->table->read(job->table, first, (size_t)MIN_OF(job->table->rows - first, COPY_TASK_ROWS),
                     job->columns, job->column_count, values);
}

void table_copy(const Table *table, const size_t *columns, size_t column_count,
                double *const *values, Pool *pool) {
    pool_run(pool, DIVIDE_UP(table->rows, COPY_TASK_ROWS), copy_task,
             &(CopyJob){table, columns, column_count, values});
}
