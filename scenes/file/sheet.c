#include "scenes/file/sheet.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/core/memory.h"

typedef struct {
    Series series;
    Table table; // every frame that it gives
    Sheet sheet;
    ColorUnits units;
    Field fields[FIELD_COUNT]; // of the first columns; the extras follow
    size_t field_count;
    Column columns[];
} SheetSeries;

void sheet_free(Sheet *sheet) {
    for (Field field = 0; field < FIELD_COUNT; field++) {
        Table *table = sheet->fields[field].table;
        for (Field other = field; other < FIELD_COUNT; other++)
            if (sheet->fields[other].table == table)
                sheet->fields[other].table = NULL;
        if (table)
            table->close(table);
    }
    for (size_t i = 0; i < sheet->extra_count; i++) {
        free(sheet->extras[i].name);
        if (sheet->extras[i].table)
            sheet->extras[i].table->close(sheet->extras[i].table);
    }
    free(sheet->extras);
    *sheet = (Sheet){0};
}

static const SheetSeries *series_of(const Table *table) {
    return (const SheetSeries *)((const char *)table - offsetof(SheetSeries, table));
}

// Reads the rows that `rows` lists, or those from `first` on if it is NULL.
static void read_strand(Strand strand, uint64_t first, const uint32_t *rows, size_t count,
                        double *values) {
    if (strand.table && rows)
        strand.table->gather(strand.table, rows, count, &strand.column, 1, &values);
    else if (strand.table)
        strand.table->read(strand.table, first, count, &strand.column, 1, &values);
    for (size_t i = 0; !strand.table && i < count; i++)
        values[i] = NAN;
}

static void scale_component(ColorUnit unit, size_t count, double *values) {
    const double scale = unit.given / unit.written;
    for (size_t i = 0; i < count; i++)
        values[i] = MAX_OF(values[i] * scale, -values[i] * unit.given);
}

static ColorUnit unit_of(ColorUnits units, Field field) {
    if (field == FIELD_COLOR_ALPHA)
        return (ColorUnit){units.alpha.written, 1};
    return field == FIELD_ALPHA ? units.alpha : units.rgb;
}

static Table *extra_table(const SheetSeries *series, size_t column) {
    return series->sheet.extras[column - series->field_count].table;
}

static void read_column(const SheetSeries *series, size_t column, uint64_t first,
                        const uint32_t *rows, size_t count, double *values) {
    if (column >= series->field_count) {
        read_strand((Strand){extra_table(series, column), 0}, first, rows, count, values);
        return;
    }
    const Field field = series->fields[column];
    read_strand(series->sheet.fields[field], first, rows, count, values);
    if (field >= FIELD_RED)
        scale_component(unit_of(series->units, field), count, values);
}

static void read_rows(const Table *table, uint64_t first, size_t count, const size_t *columns,
                      size_t column_count, double *const *values) {
    for (size_t i = 0; i < column_count; i++)
        read_column(series_of(table), columns[i], first, NULL, count, values[i]);
}

static void gather_rows(const Table *table, const uint32_t *rows, size_t count,
                        const size_t *columns, size_t column_count, double *const *values) {
    for (size_t i = 0; i < column_count; i++)
        read_column(series_of(table), columns[i], 0, rows, count, values[i]);
}

static const char *const *labels(const Table *table, size_t column, size_t *count) {
    const Table *extra = extra_table(series_of(table), column);
    return extra->labels(extra, 0, count);
}

// The table is part of its series.
static void leave_open(Table *table) {
    (void)table;
}

static bool read_frame(Series *series, uint64_t frame, const bool *wanted, Table **table,
                       Error *error) {
    (void)wanted, (void)error;
    *table = frame == 0 ? &((SheetSeries *)series)->table : NULL;
    return true;
}

static void close_series(Series *series) {
    sheet_free(&((SheetSeries *)series)->sheet);
    free(series);
}

Series *sheet_open(Sheet *sheet, ColorUnits units, const char *name, Error *error) {
    static const char *const NAMES[FIELD_COUNT] = {
        "x", "y", "z", "vx", "vy", "r", "red", "green", "blue", "alpha", "color_alpha"};
    static const ColumnRole ROLES[FIELD_COUNT] = {
        ROLE_X,   ROLE_Y,     ROLE_Z,    ROLE_NONE,  ROLE_NONE,       ROLE_RADIUS,
        ROLE_RED, ROLE_GREEN, ROLE_BLUE, ROLE_ALPHA, ROLE_COLOR_ALPHA};
    SheetSeries *series = memory_zeroed(
        1, sizeof *series + (FIELD_COUNT + sheet->extra_count) * sizeof(Column), error);
    if (!series)
        return NULL;
    size_t count = 0;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        series->fields[count] = field;
        series->columns[count] = (Column){NAMES[field], COLUMN_NUMBER, ROLES[field], true};
        count += field <= FIELD_Y || sheet->fields[field].table;
    }
    series->field_count = count;
    for (size_t i = 0; i < sheet->extra_count; i++)
        series->columns[count++] =
            (Column){sheet->extras[i].name, sheet->extras[i].type, ROLE_NONE, true};
    series->table = (Table){.rows = sheet->rows,
                            .read = read_rows,
                            .gather = gather_rows,
                            .labels = labels,
                            .close = leave_open};
    series->series = (Series){.name = name,
                              .schema = {"json", series->columns, count, true, {0}},
                              .frames = 1,
                              .read = read_frame,
                              .close = close_series};
    series->units = units;
    series->sheet = *sheet;
    *sheet = (Sheet){0};
    return &series->series;
}
