#include "scenes/tables/category_radii.h"

#include <stdlib.h>

#include "formats/read/text/words.h"
#include "kernels/core/memory.h"
#include "scenes/tables/columns.h"
#include "scenes/tables/wrapped.h"
#include "scenes/words.h"

enum { RADII_BATCH = 512, MOST_LISTED_RADII = 256 };

typedef struct {
    Bytes name;
    double number; // that the name spells, or NaN
    double radius;
} ListedRadius;

typedef struct {
    WrappedSeries wrapped;
    RadiiSetup setup;
    ListedRadius listed[MOST_LISTED_RADII];
    size_t listed_count;
    bool has_checked_names;
} RadiiSeries;

typedef struct {
    WrappedTable wrapped;
    const RadiiSeries *series;
    double *of_category, *of_element; // for each label; NULL for a column of numbers
} RadiiTable;

// Returns how many there are, or 0 for a faulty text.
static size_t read_listed_radii(const char *text, ListedRadius listed[MOST_LISTED_RADII]) {
    for (size_t count = 0; count < MOST_LISTED_RADII; text++) {
        const char *end = strchrnul(text, ','), *equals = memrchr(text, '=', (size_t)(end - text));
        ListedRadius *entry = &listed[count++];
        if (!equals ||
            words_to_numbers(equals + 1, (size_t)(end - equals - 1), &entry->radius, 1) != 1 ||
            entry->radius < 0)
            return 0;
        entry->name = text_trim(bytes_between(text, equals));
        if (!word_to_number(entry->name, &entry->number))
            entry->number = NAN;
        for (const ListedRadius *other = listed; other < entry; other++)
            if (other->name.size == entry->name.size &&
                memcmp(other->name.data, entry->name.data, entry->name.size) == 0)
                return 0;
        if (entry->name.size == 0 || !*(text = end))
            return entry->name.size > 0 ? count : 0;
    }
    return 0;
}

bool radii_are_valid(const char *listed) {
    return read_listed_radii(listed, (ListedRadius[MOST_LISTED_RADII]){0}) > 0;
}

// By the label where there is one, and otherwise by the number. `listed_count` where it is absent.
static size_t find_listed(const RadiiSeries *series, const char *label, double number) {
    size_t i = 0;
    while (i < series->listed_count && !(label ? strlen(label) == series->listed[i].name.size &&
                                                     bytes_start_with(series->listed[i].name, label)
                                               : series->listed[i].number == number))
        i++;
    return i;
}

static double listed_radius(const RadiiSeries *series, const char *label, double number) {
    const size_t i = find_listed(series, label, number);
    return i < series->listed_count ? series->listed[i].radius : NAN;
}

// An atom without an element is most often a virtual site, which must not hide the real ones.
static double radius_of_element(const RadiiSetup *setup, const char *label) {
    return setup->angstrom * (label && !names_virtual_site(label)
                                  ? element_radius(element_of_name(label), setup->element_kind)
                                  : element_radius(1, RADIUS_COVALENT));
}

// With `rows` NULL, those from `first` on.
static void fetch_cells(const Table *source, const uint32_t *rows, uint64_t first, size_t count,
                        size_t column, double *values) {
    if (column == NO_COLUMN)
        for (size_t i = 0; i < count; i++)
            values[i] = NAN;
    else if (rows)
        source->gather(source, rows + first, count, &column, 1, &values);
    else
        source->read(source, first, count, &column, 1, &values);
}

// For at most RADII_BATCH rows. Leaves their categories in `cells`.
static void find_row_radii(const RadiiTable *table, const uint32_t *rows, uint64_t first,
                           size_t count, double *cells, double *radii) {
    const RadiiSetup *setup = &table->series->setup;
    double own[RADII_BATCH], elements[RADII_BATCH];
    fetch_cells(table->wrapped.source, rows, first, count, setup->categories, cells);
    fetch_cells(table->wrapped.source, rows, first, count, setup->own, own);
    fetch_cells(table->wrapped.source, rows, first, count, setup->elements, elements);
    for (size_t i = 0; i < count; i++) {
        double radius = table->of_category && !isnan(cells[i])
                            ? table->of_category[(size_t)cells[i]]
                            : listed_radius(table->series, NULL, cells[i]);
        radius = isnan(radius) ? setup->constant : radius;
        radius = isnan(radius) ? own[i] * setup->own_factor : radius;
        if (isnan(radius) && table->of_element)
            radius = isnan(elements[i]) ? radius_of_element(setup, NULL)
                                        : table->of_element[(size_t)elements[i]];
        radii[i] = radius;
    }
}

static size_t radius_column(const RadiiTable *table) {
    return table->series->wrapped.source->schema.column_count;
}

static void fetch_with_radii(const Table *base, const uint32_t *rows, uint64_t first, size_t count,
                             const size_t *columns, size_t column_count, double *const *values) {
    const RadiiTable *table = (const RadiiTable *)base;
    double cells[RADII_BATCH];
    for (size_t i = 0; i < column_count; i++) {
        if (columns[i] != radius_column(table))
            fetch_cells(table->wrapped.source, rows, first, count, columns[i], values[i]);
        for (size_t done = 0; columns[i] == radius_column(table) && done < count;
             done += RADII_BATCH)
            find_row_radii(table, rows, first + done, MIN_OF(count - done, RADII_BATCH), cells,
                           values[i] + done);
    }
}

static void read_with_radii(const Table *table, uint64_t first, size_t count, const size_t *columns,
                            size_t column_count, double *const *values) {
    fetch_with_radii(table, NULL, first, count, columns, column_count, values);
}

static void gather_with_radii(const Table *table, const uint32_t *rows, size_t count,
                              const size_t *columns, size_t column_count, double *const *values) {
    fetch_with_radii(table, rows, 0, count, columns, column_count, values);
}

static const char *const *labels_with_radii(const Table *base, size_t column, size_t *count) {
    const RadiiTable *table = (const RadiiTable *)base;
    *count = 0;
    return column == radius_column(table) || column == NO_COLUMN
               ? NULL
               : table->wrapped.source->labels(table->wrapped.source, column, count);
}

static void close_with_radii(Table *table) {
    free(((RadiiTable *)table)->of_category);
    free(((RadiiTable *)table)->of_element);
    wrapped_table_close(table);
}

static bool look_up_labels(RadiiTable *table, Error *error) {
    const RadiiSetup *setup = &table->series->setup;
    size_t count = 0;
    const char *const *labels = labels_with_radii(&table->wrapped.table, setup->categories, &count);
    if (labels && !(table->of_category = memory_zeroed(count, sizeof(double), error)))
        return false;
    for (size_t i = 0; labels && i < count; i++)
        table->of_category[i] = listed_radius(table->series, labels[i], NAN);
    labels = labels_with_radii(&table->wrapped.table, setup->elements, &count);
    if (labels && !(table->of_element = memory_zeroed(count, sizeof(double), error)))
        return false;
    for (size_t i = 0; labels && i < count; i++)
        table->of_element[i] = radius_of_element(setup, labels[i]);
    return true;
}

// A category without a radius would vanish, and a misspelt name would change nothing.
static bool check_categories(RadiiSeries *series, const RadiiTable *table, Error *error) {
    const Table *own = &table->wrapped.table;
    const char *name = series->wrapped.series.name;
    const ColumnLabel column =
        column_label(&series->wrapped.series.schema, series->setup.categories);
    const char *const *labels = labels_with_radii(own, series->setup.categories, &(size_t){0});
    bool is_used[MOST_LISTED_RADII + 1] = {0};
    double cells[RADII_BATCH], radii[RADII_BATCH], previous = NAN;
    for (uint64_t first = 0; first < own->rows; first += RADII_BATCH) {
        const size_t count = (size_t)MIN_OF(own->rows - first, RADII_BATCH);
        find_row_radii(table, NULL, first, count, cells, radii);
        for (size_t i = 0; i < count; i++) {
            if (isnan(cells[i]) || cells[i] == previous)
                continue;
            previous = cells[i];
            const char *label = labels ? labels[(size_t)cells[i]] : NULL;
            if (isnan(radii[i]) && series->setup.own == NO_COLUMN)
                return error_set(error,
                                 "%s: --radii gives none for %.60s in column %s; add it, or give "
                                 "--radius R for all the others",
                                 name, label ? label : number_text(cells[i]).text, column.text);
            if (!series->has_checked_names)
                is_used[find_listed(series, label, cells[i])] = true;
        }
    }
    for (size_t i = 0; own->rows > 0 && !series->has_checked_names && i < series->listed_count; i++)
        if (!is_used[i])
            report_notice(
                series->setup.reporter, NOTICE_WARNING,
                "%s: --radii names \"%.*s\", which column %s lacks in the first frame read", name,
                EXCERPT(series->listed[i].name), column.text);
    series->has_checked_names |= own->rows > 0;
    return true;
}

static bool read_radii_frame(Series *base, uint64_t frame, const bool *wanted, Table **result,
                             Error *error) {
    RadiiSeries *series = (RadiiSeries *)base;
    const size_t needed[] = {series->setup.categories, series->setup.own, series->setup.elements};
    memcpy(series->wrapped.wanted, wanted, (base->schema.column_count - 1) * sizeof *wanted);
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (needed[i] != NO_COLUMN)
            series->wrapped.wanted[needed[i]] = true;
    if (!wrapped_table_read(&series->wrapped, frame, sizeof(RadiiTable), result, error))
        return false;
    RadiiTable *table = (RadiiTable *)*result;
    if (!table)
        return true;
    table->series = series;
    table->wrapped.table.read = read_with_radii;
    table->wrapped.table.gather = gather_with_radii;
    table->wrapped.table.labels = labels_with_radii;
    table->wrapped.table.close = close_with_radii;
    if (look_up_labels(table, error) &&
        (series->listed_count == 0 || check_categories(series, table, error)))
        return true;
    close_with_radii(*result);
    *result = NULL;
    return false;
}

Series *category_radii_open(Series *source, RadiiSetup setup, Error *error) {
    RadiiSeries *series = wrapped_series_create(sizeof *series, source, error);
    if (!series)
        return NULL;
    series->setup = setup;
    series->listed_count = setup.listed ? read_listed_radii(setup.listed, series->listed) : 0;
    series->wrapped.series.read = read_radii_frame;
    Column *columns = series->wrapped.columns;
    const size_t count = series->wrapped.series.schema.column_count++;
    for (size_t i = 0; i < count; i++)
        if (columns[i].role == ROLE_RADIUS)
            columns[i].role = ROLE_NONE;
    columns[count] = (Column){"radius by category", COLUMN_NUMBER, ROLE_RADIUS, .dates = NO_DATES,
                              .is_internal = true};
    return &series->wrapped.series;
}
