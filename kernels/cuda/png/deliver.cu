// A block writes a deflated strip straight into the host's memory, with its CRC. A copy by the host
// would need the size first, and so a second wait.
#include "kernels/cuda/png/strips.cuh"
#include "kernels/cuda/warp.cuh"

namespace {

constexpr uint32_t THREADS = MOST_STRIPS;

// CRC-32 works on polynomials modulo its own. A word's highest bit is the constant term.
constexpr uint32_t POLYNOMIAL_ONE = 0x80000000;

__host__ __device__ constexpr uint32_t times_power_of_x(uint32_t polynomial, int power) {
    for (int i = 0; i < power; i++)
        polynomial = polynomial >> 1 ^ (polynomial & 1 ? 0xEDB88320 : 0);
    return polynomial;
}

__host__ __device__ constexpr uint32_t multiply(uint32_t a, uint32_t b) {
    uint32_t product = 0;
    for (; a != 0; a <<= 1, b = times_power_of_x(b, 1))
        product ^= a & POLYNOMIAL_ONE ? b : 0;
    return product;
}

// A word adds itself to the CRC, times x^32 for each word from it to the end.
struct CrcTables {
    uint32_t powers[THREADS]; // x^32 to the power of 1, 2 and so on
    uint32_t by_byte[4][256]; // each byte of a word, times the last of those
};

constexpr CrcTables make_crc_tables() {
    CrcTables tables = {};
    uint32_t power = POLYNOMIAL_ONE;
    for (uint32_t &entry : tables.powers)
        entry = power = times_power_of_x(power, 32);
    for (uint32_t byte = 0; byte < 4; byte++)
        for (uint32_t value = 0; value < 256; value++)
            tables.by_byte[byte][value] = multiply(value << 8 * byte, power);
    return tables;
}

__device__ const CrcTables CRC_TABLES = make_crc_tables();

struct DeliverMemory {
    uint32_t by_byte[4][256];
    uint32_t warp_totals[THREADS / WARP];
    uint32_t crc;
};

// Counting from the end, each thread takes every THREADS-th word, by Horner's rule.
__device__ uint32_t crc_share(const DeflatedStrip &strip, const DeliverMemory &memory) {
    const auto *words = reinterpret_cast<const uint32_t *>(strip.bytes);
    const uint32_t count = strip.size / 4;
    if (threadIdx.x >= count)
        return 0;
    const uint32_t first = (count - 1 - threadIdx.x) % THREADS;
    uint32_t sum = words[first] ^ (first == 0 ? ~IDAT_TYPE_CRC : 0);
#pragma unroll 8
    for (uint32_t i = first + THREADS; i < count; i += THREADS)
        sum = __ldg(&words[i]) ^ memory.by_byte[0][sum & 0xFF] ^
              memory.by_byte[1][sum >> 8 & 0xFF] ^ memory.by_byte[2][sum >> 16 & 0xFF] ^
              memory.by_byte[3][sum >> 24];
    return multiply(sum, CRC_TABLES.powers[threadIdx.x]);
}

// Only the first thread's result is right.
__device__ uint32_t chunk_crc(const DeflatedStrip &strip, DeliverMemory &memory) {
    for (uint32_t i = threadIdx.x; i < 4 * 256; i += THREADS)
        memory.by_byte[i / 256][i % 256] = CRC_TABLES.by_byte[i / 256][i % 256];
    if (threadIdx.x == 0)
        memory.crc = 0;
    __syncthreads();
    atomicXor(&memory.crc, crc_share(strip, memory));
    __syncthreads();
    uint32_t crc = memory.crc;
    for (uint32_t i = strip.size / 4 * 4; threadIdx.x == 0 && i < strip.size; i++)
        crc = times_power_of_x(crc ^ strip.bytes[i], 8);
    return ~crc;
}

__device__ uint32_t padded(uint32_t size) {
    return ROUND_UP(size, uint32_t{DELIVERY_ALIGNMENT});
}

__device__ void copy_bytes(uint8_t *to, const uint8_t *from, uint32_t size) {
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < DIVIDE_UP(size, sizeof(uint4)); i += THREADS)
        reinterpret_cast<uint4 *>(to)[i] = __ldg(reinterpret_cast<const uint4 *>(from) + i);
}

__global__ __launch_bounds__(THREADS) void deliver_strips(const StripJob job, uint32_t first_strip,
                                                          const Delivery delivery) {
    __shared__ DeliverMemory memory;
    const DeflatedStrip *records = job.records() + first_strip;
    const uint32_t size_before = threadIdx.x < blockIdx.x ? padded(records[threadIdx.x].size) : 0;
    const uint32_t start = block_scan(size_before, memory.warp_totals).total;
    DeflatedStrip strip = records[blockIdx.x];
    const uint32_t end = start + padded(strip.size);
    if (end > delivery.capacity) {
        if (threadIdx.x == 0)
            delivery.strips[blockIdx.x] = {};
        return;
    }
    copy_bytes(delivery.bytes + start, strip.bytes, strip.size);

    const bool is_last = blockIdx.x + 1 == gridDim.x ||
                         end + padded(records[blockIdx.x + 1].size) > delivery.capacity;
    const uint32_t bottom = min((first_strip + blockIdx.x + 1) * job.shape.rows, job.rows);
    if (is_last && job.first_row + bottom < job.picture_height)
        copy_bytes(delivery.last_row, job.pixels + size_t{bottom - 1} * job.stride,
                   job.shape.row_bytes);

    strip.crc = chunk_crc(strip, memory);
    strip.bytes = delivery.bytes + start;
    if (threadIdx.x == 0)
        delivery.strips[blockIdx.x] = strip;
}

} // namespace

cudaError_t launch_deliver(const StripJob &job, uint32_t first_strip, const Delivery &delivery,
                           cudaStream_t stream) {
    deliver_strips<<<job.strip_count() - first_strip, THREADS, 0, stream>>>(job, first_strip,
                                                                            delivery);
    return cudaGetLastError();
}
