#include "scenes/tables/computed.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/tables/columns.h"
#include "scenes/tables/computed_table.h"
#include "scenes/tables/formula.h"
#include "scenes/words.h"

enum { MOST_ADDED = PROGRAM_MAX_VARIABLES - 1 }; // the last variable is for the condition

typedef struct {
    Series series;
    Series *source;
    ComputedPlan plan;
    Schema names;      // the columns that formulas can name
    Operand *meanings; // of each column
    char *own_names[MOST_ADDED];
    size_t own_name_count;
    StepId condition; // or 0
    bool follows_frames;
    bool *source_wanted;
    SharedTable *latest; // kept where formulas go on after the source has ended
} ComputedSeries;

static bool outlasts_source(const ComputedSeries *self) {
    return self->follows_frames && self->plan.setup.length > 1;
}

static void update_length(ComputedSeries *self) {
    const uint64_t frames = self->source->frames;
    self->series.frames =
        outlasts_source(self) && frames > 0 ? MAX_OF(frames, self->plan.setup.length) : frames;
}

static bool seek_frame(Series *series, uint64_t frame, Error *error) {
    ComputedSeries *self = (ComputedSeries *)series;
    const bool is_sought = self->source->seek(self->source, frame, error);
    update_length(self);
    return is_sought;
}

// Takes over the table, unless it fails.
static SharedTable *share_table(Table *table, uint64_t frame, Error *error) {
    SharedTable *shared = memory_zeroed(1, sizeof *shared, error);
    if (shared)
        *shared = (SharedTable){1, table, frame};
    return shared;
}

// Leaves `latest` as it is where the source has no such frame.
static bool read_source(ComputedSeries *self, uint64_t frame, Error *error) {
    Table *table = NULL;
    if (frame >= self->source->frames || (self->latest && self->latest->frame == frame))
        return true;
    if (!self->source->read(self->source, frame, self->source_wanted, &table, error))
        return false;
    SharedTable *shared = table ? share_table(table, frame, error) : NULL;
    if (shared) {
        shared_table_release(self->latest);
        self->latest = shared;
    } else if (table) {
        table->close(table);
    }
    return shared || !table;
}

static bool read_frame(Series *series, uint64_t frame, const bool *wanted, Table **table,
                       Error *error) {
    ComputedSeries *self = (ComputedSeries *)series;
    *table = NULL;
    computed_mark_needed(&self->plan, wanted, self->source_wanted);
    bool ok = read_source(self, frame, error);
    update_length(self);
    if (ok && frame >= self->source->frames && frame < series->frames)
        ok = read_source(self, self->source->frames - 1, error);
    if (ok && frame < series->frames)
        ok = (*table = computed_table_open(&self->plan, self->latest, frame, wanted, error));
    if (!outlasts_source(self)) {
        shared_table_release(self->latest);
        self->latest = NULL;
    }
    return ok;
}

bool computed_remake(Series *series, uint64_t frame, const bool *wanted, Table **table,
                     Error *error) {
    ComputedSeries *self = (ComputedSeries *)series;
    Table *old = *table;
    SharedTable *source =
        old->computed ? computed_table_source(old) : share_table(old, frame, error);
    Table *made = source ? computed_table_open(&self->plan, source, frame, wanted, error) : NULL;
    if (!made) {
        free(old->computed ? NULL : source);
        return false;
    }
    if (old->computed)
        old->close(old);
    else
        shared_table_release(source);
    *table = made;
    return true;
}

// A formula reads numbers that come as text all the same.
static void keep_digits(Series *series, size_t column) {
    const ComputedSeries *self = (const ComputedSeries *)series;
    const ComputedColumn *origin = &self->plan.origins[column];
    if (origin->variable == NO_COLUMN)
        self->source->keep_digits(self->source, origin->cells.column);
}

static void close_series(Series *series) {
    ComputedSeries *self = (ComputedSeries *)series;
    shared_table_release(self->latest);
    program_destroy(self->plan.scope.program);
    for (size_t i = 0; i < self->own_name_count; i++)
        free(self->own_names[i]);
    free(self->plan.columns);
    free(self->plan.origins);
    free(self->plan.dated_by);
    free(self->meanings);
    free(self->source_wanted);
    free(self);
}

Series *computed_open(Series *source, const ComputedSetup *setup, Error *error) {
    ComputedSeries *self = memory_zeroed(1, sizeof *self, error);
    if (!self)
        return NULL;
    const size_t count = source->schema.column_count, most = count + MOST_ADDED;
    const ProgramSetup program = {.frames = setup->length, .fps = setup->fps, .seed = setup->seed};
    ComputedPlan *plan = &self->plan;
    *plan = (ComputedPlan){source, *setup, .condition = NO_COLUMN, .column_count = count};
    if (!(plan->scope.program = program_create(&program, 0, error)) ||
        !(plan->columns = memory_zeroed(most, sizeof *plan->columns, error)) ||
        !(plan->origins = memory_zeroed(most, sizeof *plan->origins, error)) ||
        !(plan->dated_by = memory_zeroed(most, sizeof *plan->dated_by, error)) ||
        !(self->meanings = memory_zeroed(most, sizeof *self->meanings, error)) ||
        !(self->source_wanted = memory_zeroed(count, sizeof(bool), error))) {
        close_series(&self->series);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        plan->columns[i] = source->schema.columns[i];
        plan->dated_by[i] = NO_COLUMN;
        self->meanings[i] = operand_of_column(i);
    }
    self->source = source;
    self->names = source->schema;
    self->names.columns = plan->columns;
    plan->scope.source = &source->schema;
    plan->scope.names = &self->names;
    plan->scope.meaning = self->meanings;
    self->series =
        (Series){source->name,         self->names,
                 source->frames,       .seek = source->seek ? seek_frame : NULL,
                 .read = read_frame,   .keep_digits = source->keep_digits ? keep_digits : NULL,
                 .close = close_series};
    return &self->series;
}

static void set_column(ComputedSeries *self, size_t index, const char *name, ColumnRole role,
                       Operand value) {
    ComputedPlan *plan = &self->plan;
    Column column = {.dates = value.dated_by == DATED_ALWAYS ? DATE_SECONDS : NO_DATES};
    if (value.kind == OPERAND_COLUMN)
        column = self->source->schema.columns[value.column];
    column.name = name;
    column.role = role;
    plan->columns[index] = column;
    plan->dated_by[index] = value.dated_by;
    self->meanings[index] = value;
}

static bool add_column(ComputedSeries *self, const char *name, ColumnRole role, Operand value,
                       Error *error) {
    if (self->plan.column_count == self->source->schema.column_count + MOST_ADDED)
        return error_set(error, "more than the limit of %d formulas", MOST_ADDED);
    set_column(self, self->plan.column_count, name, role, value);
    self->series.schema.column_count = ++self->plan.column_count;
    return true;
}

static bool define_column(ComputedSeries *self, const char *name, Operand value, Error *error) {
    ComputedPlan *plan = &self->plan;
    for (size_t i = 0; i < plan->column_count; i++) {
        const Column *column = &plan->columns[i];
        if (strcmp(column->name, name) != 0)
            continue;
        plan->moves_coordinates |= column->role >= ROLE_X && column->role <= ROLE_Z;
        set_column(self, i, column->name, column->role, value);
        return true;
    }
    // A scene's own columns are known by their roles alone.
    const bool is_scene = strcmp(self->names.format, "json") == 0;
    char *copy = memory_text(name, strlen(name), error);
    if (!copy || !add_column(self, copy, is_scene ? role_of_name(name) : ROLE_NONE, value, error)) {
        free(copy);
        return false;
    }
    self->own_names[self->own_name_count++] = copy;
    self->names.column_count++;
    return true;
}

bool computed_define(Series *series, const char *text, Error *error) {
    ComputedSeries *self = (ComputedSeries *)series;
    for (const char *at = text; *at;) {
        char name[FORMULA_NAME_SIZE];
        Operand value;
        if (!formula_definition(&self->plan.scope, text, &at, name, &value, error) ||
            !define_column(self, name, value, error))
            return false;
    }
    return true;
}

bool computed_filter(Series *series, const char *text, Error *error) {
    ComputedSeries *self = (ComputedSeries *)series;
    return formula_condition(&self->plan.scope, text, &self->condition, error);
}

bool computed_add_formula(Series *series, const char *text, Error *error) {
    ComputedSeries *self = (ComputedSeries *)series;
    Operand value;
    return formula_value(&self->plan.scope, text, &value, error) &&
           add_column(self, text, ROLE_FORMULA, value, error);
}

bool computed_convert_dates(Series *series, size_t column, Error *error) {
    ComputedSeries *self = (ComputedSeries *)series;
    Column *known = &self->plan.columns[column];
    if (known->dates == NO_DATES) {
        known->type = COLUMN_NUMBER;
        known->dates = DATE_SECONDS;
        self->plan.dated_by[column] = DATED_ALWAYS;
        return true;
    }
    Operand value = self->meanings[column];
    if (!scope_to_number(&self->plan.scope, &value, error))
        return false;
    set_column(self, column, known->name, known->role, value);
    return true;
}

static bool add_variable(Program *program, StepId step, size_t *variable, Error *error) {
    *variable = program->variable_count;
    return program_assign(program, number_text((double)*variable).text, step, error);
}

// Whether a variable is the same in every frame.
static bool is_constant(const ComputedPlan *plan, size_t variable) {
    const Program *program = plan->scope.program;
    bool needed[PROGRAM_MAX_STEPS];
    program_mark_needed(program, &variable, 1, needed);
    const uint64_t items = program_needed_inputs(program, needed);
    bool holds = items != 0 && !program->steps[program->variables[variable].step].depends_on_frame;
    for (uint64_t left = items; left != 0; left &= left - 1)
        holds &= plan->source->schema.columns[plan->scope.inputs[__builtin_ctzll(left)].column]
                     .is_constant;
    return holds;
}

bool computed_finish(Series *series, Error *error) {
    ComputedSeries *self = (ComputedSeries *)series;
    ComputedPlan *plan = &self->plan;
    Program *program = plan->scope.program;
    if (self->condition != 0 && !add_variable(program, self->condition, &plan->condition, error))
        return false;
    const bool keeps_same_rows = self->condition == 0 || is_constant(plan, plan->condition);
    for (size_t i = 0; i < plan->column_count; i++) {
        const Operand *value = &self->meanings[i];
        ComputedColumn *origin = &plan->origins[i];
        *origin = (ComputedColumn){NO_COLUMN, {.column = value->column}};
        if (value->kind == OPERAND_STEP) {
            if (!add_variable(program, value->step, &origin->variable, error))
                return false;
            plan->columns[i].is_constant = is_constant(plan, origin->variable);
        }
        plan->columns[i].is_constant &= keeps_same_rows;
    }
    self->follows_frames = program_depends_on_frame(program);
    update_length(self);
    return program_finish(program, error);
}
