#include "kernels/cuda/rows/computed.cuh"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cuda/check.cuh"
#include "kernels/cuda/rows/interpreter.cuh"

namespace {

// What some wanted columns take.
struct ComputedNeeds {
    bool steps[PROGRAM_MAX_STEPS];
    uint8_t slots[PROGRAM_SLOTS]; // the kernel's for each of the program's, or 0 for none
    unsigned slot_count;          // slot 0 is for the columns that are only copied
    const SourceCells *cells[PROGRAM_MAX_INPUTS + MOST_COLUMNS];
    size_t cell_count;
    ColumnSet source_columns;
    bool has_room; // for all of those
};

bool is_uniform(const Step &step) {
    return step.operation < OP_ADD && step.operation != OP_INDEX && step.operation != OP_INPUT;
}

void add_cells(ComputedNeeds &needs, const SourceCells &cells) {
    ColumnSet &columns = needs.source_columns;
    needs.cells[needs.cell_count++] = &cells;
    needs.has_room &= columns.index_of(cells.column) < MOST_COLUMNS;
    if (needs.has_room)
        columns.add(cells.column);
}

ComputedNeeds needs_of(const ComputedRows &rows, const ColumnSet &wanted) {
    const Program &program = *rows.program;
    ComputedNeeds needs = {};
    needs.slot_count = 1;
    needs.has_room = true;
    size_t variables[MOST_COLUMNS], variable_count = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        const ComputedColumn &column = rows.columns[wanted.items[i]];
        if (column.variable == NO_COLUMN)
            add_cells(needs, column.cells);
        else
            variables[variable_count++] = column.variable;
    }
    program_mark_needed(&program, variables, variable_count, needs.steps);
    for (uint64_t left = program_needed_inputs(&program, needs.steps); left != 0; left &= left - 1)
        add_cells(needs, rows.inputs[__builtin_ctzll(left)]);
    for (size_t id = 0; id < program.step_count; id++) {
        const Step &step = program.steps[id];
        if (needs.steps[id] && !is_uniform(step) && needs.slots[step.slot] == 0)
            needs.slots[step.slot] = static_cast<uint8_t>(needs.slot_count++);
    }
    return needs;
}

// Where each part lies in DeviceComputed::constants.
struct ConstantsLayout {
    size_t lookups[PROGRAM_MAX_INPUTS + MOST_COLUMNS]; // for each of the needed cells
    size_t words, before, size;
};

size_t most_instructions(const ComputedRows &rows) {
    return rows.program->step_count + 2 * MOST_COLUMNS;
}

ConstantsLayout layout_of(const ComputedRows &rows, const ComputedNeeds &needs) {
    ConstantsLayout layout = {};
    layout.words = most_instructions(rows) * sizeof(Instruction);
    for (size_t i = 0; i < needs.cell_count; i++) {
        layout.lookups[i] = layout.words;
        layout.words += needs.cells[i]->lookup ? needs.cells[i]->lookup_count * sizeof(double) : 0;
    }
    layout.before = layout.words + rows.kept.group_count * KEPT_GROUP_WORDS * sizeof(uint64_t);
    layout.size = layout.before + rows.kept.group_count * sizeof(uint32_t);
    return layout;
}

// NULL unless the column's value is the same in every row.
const Step *uniform_step(const ComputedRows &rows, size_t column) {
    const size_t variable = rows.columns[column].variable;
    const Step *step = variable == NO_COLUMN
                           ? nullptr
                           : &rows.program->steps[rows.program->variables[variable].step];
    return step && is_uniform(*step) ? step : nullptr;
}

struct InstructionWriter {
    const DeviceComputed &self;
    const ComputedNeeds &needs;
    const ConstantsLayout &layout;

    Instruction read(const SourceCells &cells, uint8_t slot) const {
        size_t index = 0;
        while (needs.cells[index] != &cells)
            index++;
        Instruction instruction = {OP_INPUT, slot, {}, {}};
        instruction.place = {cells.lookup ? self.constants.at<double>(layout.lookups[index])
                                          : nullptr,
                             needs.source_columns.index_of(cells.column)};
        return instruction;
    }

    static Instruction store(size_t output, uint8_t slot) {
        Instruction instruction = {OP_STORE, 0, {slot}, {}};
        instruction.place = {nullptr, output};
        return instruction;
    }

    Instruction calculate(const Step &step) const {
        const ComputedRows &rows = *self.table->computed;
        Instruction instruction = {
            static_cast<uint32_t>(step.operation), needs.slots[step.slot], {}, {}};
        for (int i = 0; i < 3; i++) {
            const Step &input = rows.program->steps[step.inputs[i]];
            instruction.inputs[i] =
                is_uniform(input) ? Instruction::CONSTANT : needs.slots[input.slot];
            instruction.constants[i] = computed_constant(&rows, &input);
        }
        return instruction;
    }

    // Returns how many it wrote.
    size_t write(Instruction *code) const {
        const ComputedRows &rows = *self.table->computed;
        const Program &program = *rows.program;
        Instruction *end = code;
        for (size_t id = 0; id < program.step_count; id++) {
            const Step &step = program.steps[id];
            if (needs.steps[id] && !is_uniform(step))
                *end++ = step.operation == OP_INPUT
                             ? read(rows.inputs[step.item], needs.slots[step.slot])
                             : calculate(step);
        }
        for (size_t i = 0; i < self.wanted.count; i++) {
            const ComputedColumn &column = rows.columns[self.wanted.items[i]];
            if (column.variable == NO_COLUMN) {
                *end++ = read(column.cells, 0);
                *end++ = store(i, 0);
            } else if (!uniform_step(rows, self.wanted.items[i])) {
                const Step &step = program.steps[program.variables[column.variable].step];
                *end++ = store(i, needs.slots[step.slot]);
            }
        }
        return static_cast<size_t>(end - code);
    }
};

// Each copy returns once it has taken its bytes, since they are not pinned.
bool send_constants(DeviceComputed &self, cudaStream_t stream, Error *error) {
    const ComputedRows &rows = *self.table->computed;
    const ComputedNeeds needs = needs_of(rows, self.wanted);
    const ConstantsLayout layout = layout_of(rows, needs);
    const auto send = [&](size_t offset, const void *from, size_t size) {
        return !from || size == 0 ||
               cuda_ok(cudaMemcpyAsync(self.constants.bytes + offset, from, size,
                                       cudaMemcpyHostToDevice, stream),
                       "receiving formulas", error);
    };
    auto *code = static_cast<Instruction *>(
        memory_bulk(most_instructions(rows), sizeof(Instruction), error));
    if (!code)
        return false;
    self.length = InstructionWriter{self, needs, layout}.write(code);
    self.slots = needs.slot_count;
    self.kept = {rows.kept.words ? self.constants.at<uint64_t>(layout.words) : nullptr,
                 self.constants.at<uint32_t>(layout.before), rows.kept.group_count};
    bool is_sent = send(0, code, self.length * sizeof *code) &&
                   send(layout.words, rows.kept.words, layout.before - layout.words) &&
                   send(layout.before, rows.kept.before, layout.size - layout.before);
    free(code);
    for (size_t i = 0; is_sent && i < needs.cell_count; i++)
        is_sent = send(layout.lookups[i], needs.cells[i]->lookup,
                       needs.cells[i]->lookup_count * sizeof(double));
    return self.has_constants = is_sent;
}

uintptr_t values_address(const DeviceComputed &self, size_t output) {
    return self.values.address(output * sizeof(double), sizeof(double));
}

// Where the source's rows for the kept rows from `row` on begin. Neighbouring runs then leave no
// gap between them, so the source keeps all that it has loaded.
uint64_t source_bound(const Table &table, uint64_t row) {
    if (row == 0 || row == table.rows)
        return row == 0 ? 0 : table.computed->source->rows;
    return kept_row(&table.computed->kept, row);
}

bool compute_run(DeviceComputed &self, DeviceTable &source, RowContext &context, RowRange run,
                 Error *error) {
    if (self.source_wanted.count > 0 && !device_table_load(source, context, run, error))
        return false;
    SourceAccess access = {};
    access.kept = self.kept;
    for (size_t i = 0; i < self.source_wanted.count; i++)
        access.columns[i] = device_table_column(source, self.source_wanted.items[i]);
    for (size_t i = 0; i < self.wanted.count; i++)
        access.outputs[i] = values_address(self, i);
    return cuda_ok(launch_on_source(self.constants.at<Instruction>(0), self.length, self.slots,
                                    self.table->computed->program->setup, access, run,
                                    context.uploader.stream),
                   "starting formulas", error);
}

} // namespace

bool computed_suits_device(const Table &table, const ColumnSet &wanted) {
    if (!table.computed || table.computed->source->motion || table.computed->source->computed)
        return false;
    const ComputedNeeds needs = needs_of(*table.computed, wanted);
    return needs.has_room && needs.slot_count <= MOST_SLOTS;
}

bool computed_bind(DeviceComputed &self, DeviceTable &source, RowContext &context,
                   const Table *table, uint64_t series_id, uint64_t frame, const ColumnSet &wanted,
                   bool whole) {
    const ComputedRows &rows = *table->computed;
    const ComputedNeeds needs = needs_of(rows, wanted);
    const bool is_new = series_id == 0 || series_id != self.series_id || frame != self.frame ||
                        whole != self.is_whole || memcmp(&wanted, &self.wanted, sizeof wanted) != 0;
    self.table = table;
    self.series_id = series_id;
    self.frame = frame;
    self.wanted = wanted;
    self.source_wanted = needs.source_columns;
    self.is_whole = whole;
    self.has_constants &= !is_new;
    return (!is_new || (context.memory.reserve(self.constants, layout_of(rows, needs).size) &&
                        self.values.reserve(context.memory, table->rows,
                                            wanted.count * sizeof(double), false, whole))) &&
           (self.source_wanted.count == 0 ||
            device_table_bind(source, context, rows.source, series_id, rows.source_frame,
                              self.source_wanted, false));
}

bool computed_load(DeviceComputed &self, DeviceTable &source, RowContext &context, RowRange rows,
                   Error *error) {
    const RowRange missing = self.values.admit(rows);
    if (missing.count() == 0)
        return true;
    if (!self.has_constants && !send_constants(self, context.uploader.stream, error))
        return false;
    const RowRange all = {source_bound(*self.table, missing.first),
                          source_bound(*self.table, missing.end)};
    // Runs go outward from the rows that the source holds.
    const bool goes_back = all.first < source.rows.held.first;
    for (uint64_t done = 0; done < all.count(); done += RUN_ROWS) {
        const uint64_t count = MIN_OF(all.count() - done, RUN_ROWS);
        const uint64_t first = goes_back ? all.end - done - count : all.first + done;
        if (!compute_run(self, source, context, {first, first + count}, error))
            return false;
    }
    return true;
}

DeviceColumn computed_column(const DeviceComputed &self, size_t column) {
    const ComputedRows &rows = *self.table->computed;
    const Step *uniform = uniform_step(rows, column);
    return uniform ? column_of_constant(computed_constant(&rows, uniform))
                   : column_at(values_address(self, self.wanted.index_of(column)), sizeof(double),
                               DOUBLE_CELL);
}

void computed_release(DeviceComputed &self, RowContext &context) {
    context.memory.release(self.values.memory);
    context.memory.release(self.constants);
    self = {};
}
