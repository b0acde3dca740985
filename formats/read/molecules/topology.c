#include "formats/read/molecules/topology.h"

#include <stdlib.h>

#include "formats/read/molecules/psf.h"
#include "formats/read/reader.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

typedef struct {
    size_t own, target; // its number in the topology's table, and in the trajectory's
    double *values;     // once it has been wanted
} AddedColumn;

struct Topology {
    Series *series; // NULL for PSF
    Table *table;
    uint32_t *order; // the table's row for each atom
    size_t count;
    AddedColumn added[SERIES_MAX_COLUMNS];
};

static bool is_added(const Column *column) {
    return column->name[0] != '\0' && (column->role < ROLE_X || column->role > ROLE_Z) &&
           !word_is_among(bytes_of(column->name),
                          "x y z xs ys zs xu yu zu xsu ysu zsu ix iy iz vx vy vz fx fy fz");
}

// Takes over the source.
static bool read_first_frame(Topology *self, Source *source, ReadOptions options, Error *error) {
    const Reader *reader = reader_choose(source, options, error);
    if (!reader || reader_is_for_scenes(reader)) {
        source_close(source);
        return reader && error_set(error, "expected a structure or a table, not a scene");
    }
    Series *series = self->series = reader_open(reader, source, options, error);
    if (!series)
        return false;
    bool wanted[SERIES_MAX_COLUMNS];
    for (size_t i = 0; i < series->schema.column_count; i++)
        wanted[i] = is_added(&series->schema.columns[i]);
    return series->read(series, 0, wanted, &self->table, error) &&
           (self->table || error_set(error, "%s holds no frame", series->name));
}

static int compare_ids(const void *a, const void *b, void *context) {
    const double *ids = context;
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const int by_id = (ids[first] > ids[second]) - (ids[first] < ids[second]);
    return by_id ? by_id : (first > second) - (first < second);
}

// A LAMMPS dump has its atoms in any order, and LAMMPS writes DCD and XTC in that of their ids.
static bool order_atoms(Topology *self, size_t id_column, Error *error) {
    const Table *table = self->table;
    if (!(self->order = memory_bulk(table->rows, sizeof *self->order, error)))
        return false;
    for (uint64_t row = 0; row < table->rows; row++)
        self->order[row] = (uint32_t)row;
    if (id_column == NO_COLUMN)
        return true;
    double *ids = memory_bulk(table->rows, sizeof *ids, error);
    if (!ids)
        return false;
    table->read(table, 0, table->rows, &id_column, 1, &ids);
    qsort_r(self->order, table->rows, sizeof *self->order, compare_ids, ids);
    free(ids);
    return true;
}

static bool add_columns(Topology *self, const Column *own, size_t count, ColumnList *columns,
                        Error *error) {
    size_t id_column = NO_COLUMN;
    for (size_t i = 0; i < count; i++) {
        if (!is_added(&own[i]))
            continue;
        const bool is_text = self->table->labels(self->table, i, &(size_t){0}) != NULL;
        id_column = own[i].role == ROLE_ID && !is_text ? i : id_column;
        if (!column_list_add(columns, bytes_of(own[i].name), is_text ? COLUMN_TEXT : COLUMN_NUMBER,
                             own[i].role == ROLE_ID ? ROLE_COUNTER : own[i].role, error))
            return false;
        columns->items[columns->count - 1].is_constant = true;
        self->added[self->count++] = (AddedColumn){i, columns->count - 1, NULL};
    }
    return self->count > 0 ? order_atoms(self, id_column, error)
                           : error_set(error, "it has no named columns besides positions; give a "
                                              "PDB, GRO or PSF file");
}

static bool read_file(Topology *self, ReadOptions options, ColumnList *columns, Error *error) {
    Source *source = source_open(options.topology, options.opened_files, error);
    bool is_psf = false;
    if (!source || !source_starts_with(source, bytes_of(PSF_SIGNATURE), &is_psf, error)) {
        source_close(source);
        return false;
    }
    options.format = options.topology = NULL;
    if (!is_psf)
        return read_first_frame(self, source, options, error) &&
               add_columns(self, self->series->schema.columns, self->series->schema.column_count,
                           columns, error);
    ColumnList own = {0};
    self->table = psf_read(source, &own, error);
    const bool ok = self->table && add_columns(self, own.items, own.count, columns, error);
    column_list_free(&own);
    source_close(source);
    return ok;
}

Topology *topology_open(ReadOptions options, ColumnList *columns, Error *error) {
    Topology *self = memory_zeroed(1, sizeof *self, error);
    if (self && read_file(self, options, columns, error))
        return self;
    topology_close(self);
    return NULL;
}

void topology_close(Topology *self) {
    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++)
        free(self->added[i].values);
    if (self->table)
        self->table->close(self->table);
    if (self->series)
        self->series->close(self->series);
    free(self->order);
    free(self);
}

uint64_t topology_atoms(const Topology *self) {
    return self->table->rows;
}

bool topology_fill(Topology *self, const bool *wanted, TypedTable *table, Error *error) {
    const Table *own = self->table;
    for (AddedColumn *added = self->added; added < self->added + self->count; added++) {
        if (!wanted[added->target])
            continue;
        if (!added->values) {
            if (!(added->values = memory_bulk(own->rows, sizeof(double), error)))
                return false;
            own->gather(own, self->order, own->rows, &added->own, 1, &added->values);
        }
        TypedColumn *column = &table->columns[added->target];
        column->view = (ColumnView){DOUBLE_CELL, (const char *)added->values, sizeof(double)};
        column->lent_labels = own->labels(own, added->own, &column->lent_label_count);
    }
    return true;
}
