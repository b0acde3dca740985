// Formulas are interpreted, because compiling them would take longer than most whole jobs. All the
// threads take the same steps, so choosing an operation never diverges.
#include "kernels/cuda/rows/interpreter.cuh"

namespace {

// Replaces the last RANDOM_LAG words by the next. Every index is a constant, so all stay in
// registers.
__device__ __forceinline__ void next_words(uint32_t (&words)[RANDOM_LAG]) {
#pragma unroll
    for (int i = 0; i < RANDOM_LAG; i++)
        words[i] += words[(i + RANDOM_LAG - RANDOM_SHORT_LAG) % RANDOM_LAG];
}

__device__ __forceinline__ void jump_words(uint32_t (&words)[RANDOM_LAG], const uint32_t *terms) {
    uint32_t now[RANDOM_LAG], later[RANDOM_LAG];
#pragma unroll
    for (int i = 0; i < RANDOM_LAG; i++)
        now[i] = later[i] = words[i], words[i] = 0;
    next_words(later);
#pragma unroll
    for (int j = 0; j < RANDOM_LAG; j++) {
        const uint32_t term = __ldg(terms + j);
#pragma unroll
        for (int n = 0; n < RANDOM_LAG; n++)
            words[n] += term * (n + j < RANDOM_LAG ? now[(n + j) % RANDOM_LAG]
                                                   : later[(n + j) % RANDOM_LAG]);
    }
}

__global__ void __launch_bounds__(WARP)
    make_random_words(const RandomSource *source, uint64_t position, uint64_t count,
                      uint32_t *out) {
    static_assert(RANDOM_WORDS_PER_THREAD % RANDOM_LAG == 0);
    const uint64_t first = (uint64_t{blockIdx.x} * WARP + threadIdx.x) * RANDOM_WORDS_PER_THREAD;
    if (first >= count)
        return;
    uint32_t words[RANDOM_LAG];
#pragma unroll
    for (int i = 0; i < RANDOM_LAG; i++)
        words[i] = source->start[i];
#pragma unroll 1
    for (uint64_t rest = position + first; rest != 0; rest &= rest - 1)
        jump_words(words, source->jumps[__ffsll(static_cast<long long>(rest)) - 1]);
#pragma unroll 1
    for (uint64_t at = first; at < min(first + RANDOM_WORDS_PER_THREAD, count); at += RANDOM_LAG) {
        next_words(words);
#pragma unroll
        for (int i = 0; i < RANDOM_LAG; i++)
            if (at + i < count)
                out[at + i] = words[i];
    }
}

template <typename Item>
__device__ Item *item_of(const RowArray &array, uint64_t row) {
    return reinterpret_cast<Item *>(array.address + row * array.stride);
}

// Each kind of row has the instructions that compute from no slot, and the one that stores.
struct GeneratedRow {
    uint64_t row;

    __device__ double fetch(const Instruction &step, bool is_single) const {
        switch (step.operation) {
        case OP_LOAD:
            return *item_of<double>(step.array, row);
        case OP_INDEX:
            return step_round(static_cast<double>(row), is_single);
        case OP_IN_PASS:
            return row >= step.array.from ? 1.0 : 0.0;
        default:
            return step_round(
                draw_of_word(row >= step.array.from ? *item_of<uint32_t>(step.array, row) : 0),
                is_single);
        }
    }

    __device__ void store(const Instruction &step, double value) const {
        *item_of<double>(step.array, row) = value;
    }
};

struct SourceRow {
    static constexpr uint32_t LEFT_OUT = UINT32_MAX;

    const SourceAccess *access;
    uint32_t row, kept_index;

    __device__ double fetch(const Instruction &step, bool) const {
        if (step.operation == OP_INDEX)
            return row;
        const double cell = read_cell(access->columns[step.place.index], row);
        return step.place.lookup ? look_up_cell(step.place.lookup, cell) : cell;
    }

    __device__ void store(const Instruction &step, double value) const {
        if (kept_index != LEFT_OUT)
            reinterpret_cast<double *>(access->outputs[step.place.index])[kept_index] = value;
    }
};

// A warp's rows share their words, so each load is one broadcast.
__device__ uint32_t kept_index_of(const KeptRows &kept, uint32_t row) {
    if (!kept.words)
        return row;
    const uint32_t own = row / KEPT_WORD_ROWS;
    const uint64_t bits = __ldg(kept.words + own), bit = uint64_t{1} << row % KEPT_WORD_ROWS;
    uint32_t index = __ldg(kept.before + row / KEPT_GROUP_ROWS) + __popcll(bits & (bit - 1));
    for (uint32_t word = own - own % KEPT_GROUP_WORDS; word < own; word++)
        index += __popcll(__ldg(kept.words + word));
    return bits & bit ? index : SourceRow::LEFT_OUT;
}

// Places past the end repeat the last row, and store the same value there.
__device__ uint64_t row_of_thread(RowRange range, int i) {
    return min(range.first + (uint64_t{blockIdx.x} * STEP_ROWS + i) * blockDim.x + threadIdx.x,
               range.end - 1);
}

template <typename Row>
__device__ __forceinline__ void run_on_rows(const Instruction *__restrict__ code, unsigned length,
                                            const Row (&rows)[STEP_ROWS], uint32_t salt,
                                            bool is_single) {
    extern __shared__ double slots[]; // [slot][STEP_ROWS][thread]
    const auto slot = [&](unsigned number, int i) -> double & {
        return slots[(number * STEP_ROWS + i) * blockDim.x + threadIdx.x];
    };
    for (unsigned at = 0; at < length; at++) {
        const Instruction step = code[at];
        double in[3][STEP_ROWS], out[STEP_ROWS];
        if (step.operation == OP_STORE) {
#pragma unroll
            for (int i = 0; i < STEP_ROWS; i++)
                rows[i].store(step, slot(step.inputs[0], i));
            continue;
        }
        if (step.operation < OP_ADD) {
#pragma unroll
            for (int i = 0; i < STEP_ROWS; i++)
                slot(step.output, i) = rows[i].fetch(step, is_single);
            continue;
        }
#pragma unroll
        for (int input = 0; input < 3; input++)
#pragma unroll
            for (int i = 0; i < STEP_ROWS; i++)
                in[input][i] = step.inputs[input] == Instruction::CONSTANT
                                   ? step.constants[input]
                                   : slot(step.inputs[input], i);
        step_calculate(static_cast<Operation>(step.operation), salt, false, out, in[0], in[1],
                       in[2]);
#pragma unroll
        for (int i = 0; i < STEP_ROWS; i++)
            slot(step.output, i) = step_round(out[i], is_single);
    }
}

__global__ void __launch_bounds__(ROW_THREADS)
    run_instructions(const Instruction *__restrict__ code, unsigned length, RowRange range,
                     uint32_t salt, bool is_single) {
    GeneratedRow rows[STEP_ROWS];
#pragma unroll
    for (int i = 0; i < STEP_ROWS; i++)
        rows[i] = {row_of_thread(range, i)};
    run_on_rows(code, length, rows, salt, is_single);
}

__global__ void __launch_bounds__(ROW_THREADS)
    run_on_source(const Instruction *__restrict__ code, unsigned length, RowRange range,
                  uint32_t salt, const __grid_constant__ SourceAccess access) {
    SourceRow rows[STEP_ROWS];
    bool keeps_any = false;
#pragma unroll
    for (int i = 0; i < STEP_ROWS; i++) {
        const auto row = static_cast<uint32_t>(row_of_thread(range, i));
        rows[i] = {&access, row, kept_index_of(access.kept, row)};
        keeps_any |= rows[i].kept_index != SourceRow::LEFT_OUT;
    }
    if (keeps_any)
        run_on_rows(code, length, rows, salt, false);
}

template <typename Kernel, typename Last>
cudaError_t launch_interpreter(Kernel kernel, const Instruction *code, size_t length,
                               unsigned slots, const ProgramSetup &setup, RowRange rows,
                               const Last &last_argument, cudaStream_t stream) {
    const unsigned threads = MIN_OF(MOST_SLOTS / slots * WARP, ROW_THREADS);
    const auto blocks = static_cast<unsigned>(DIVIDE_UP(rows.count(), threads * STEP_ROWS));
    kernel<<<blocks, threads, slots * threads * STEP_ROWS * sizeof(double), stream>>>(
        code, static_cast<unsigned>(length), rows, salt_of_seed(setup.seed), last_argument);
    return cudaGetLastError();
}

} // namespace

cudaError_t launch_random_words(const RandomSource *source, uint64_t position, uint64_t count,
                                uint32_t *words, cudaStream_t stream) {
    const auto blocks = static_cast<unsigned>(DIVIDE_UP(count, RANDOM_WORDS_PER_THREAD * WARP));
    make_random_words<<<blocks, WARP, 0, stream>>>(source, position, count, words);
    return cudaGetLastError();
}

cudaError_t launch_instructions(const Instruction *code, size_t length, unsigned slots,
                                const ProgramSetup &setup, RowRange rows, cudaStream_t stream) {
    return launch_interpreter(run_instructions, code, length, slots, setup, rows, setup.is_single,
                              stream);
}

cudaError_t launch_on_source(const Instruction *code, size_t length, unsigned slots,
                             const ProgramSetup &setup, const SourceAccess &access, RowRange rows,
                             cudaStream_t stream) {
    return launch_interpreter(run_on_source, code, length, slots, setup, rows, access, stream);
}
