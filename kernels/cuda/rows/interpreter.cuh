// The kernels that evaluate formulas: one makes random words, and two run a list of instructions,
// for a generator or over a table.
#pragma once

#include "kernels/core/computed_rows.h"
#include "kernels/cuda/rows/column.cuh"
#include "kernels/cuda/rows/upload.cuh"

// An array with an item for each row from `from` on.
struct RowArray {
    uintptr_t address; // where row 0 would be
    uint64_t stride, from;
};

// What the instructions over a table read and write.
struct SourceAccess {
    DeviceColumn columns[MOST_COLUMNS];
    uintptr_t outputs[MOST_COLUMNS]; // arrays of doubles: where kept row 0 would be
    KeptRows kept;
};

// One of those columns or outputs.
struct SourcePlace {
    const double *lookup; // as in SourceCells
    size_t index;
};

// Each is an Operation, and these two of those are read differently:
//   OP_STORED      loads a double from `array`
//   OP_BEGIN_PASS  stores input 0 there
constexpr Operation OP_LOAD = OP_STORED, OP_STORE = OP_BEGIN_PASS;

struct alignas(16) Instruction {
    static constexpr uint8_t CONSTANT = 0xFF; // an input that is among `constants`, not in a slot

    uint32_t operation;
    uint8_t output, inputs[3]; // slots
    union {
        double constants[3];
        RowArray array;    // for OP_LOAD, OP_STORE, OP_DRAW and OP_IN_PASS
        SourcePlace place; // over a table, for OP_INPUT and OP_STORE
    };
};

// A warp's slots must fit in a block's shared memory.
constexpr unsigned MOST_SLOTS = FORMULA_SHARED_BYTES / (WARP * STEP_ROWS * sizeof(double));

// Writes `count` words of the stream from `position` on.
cudaError_t launch_random_words(const RandomSource *source, uint64_t position, uint64_t count,
                                uint32_t *words, cudaStream_t stream);

cudaError_t launch_instructions(const Instruction *code, size_t length, unsigned slots,
                                const ProgramSetup &setup, RowRange rows, cudaStream_t stream);

// `rows` are the source's. Those that are not kept store nothing.
cudaError_t launch_on_source(const Instruction *code, size_t length, unsigned slots,
                             const ProgramSetup &setup, const SourceAccess &access, RowRange rows,
                             cudaStream_t stream);
