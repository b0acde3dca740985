// A thread takes all of one particle's steps, in its registers.
#include "kernels/cuda/rows/layer.cuh"

namespace {

struct ParticleJob {
    Motion motion;
    DeviceColumn start[PARTICLE_PROPERTY_COUNT];
    Particles *particles;
    Launches *launches; // only for a burst
    uint32_t count;
    bool are_placed;
    uint64_t from, to;
};

__global__ void __launch_bounds__(ROW_THREADS)
    step_particles(const __grid_constant__ ParticleJob job) {
    const uint32_t index = blockIdx.x * ROW_THREADS + threadIdx.x;
    if (index >= job.count)
        return;
    Particles particle;
    Launches launch = {};
    if (job.are_placed) {
        particle = job.particles[index];
        if (job.launches)
            launch = job.launches[index];
    } else {
        double cells[PARTICLE_PROPERTY_COUNT];
#pragma unroll
        for (int property = 0; property < PARTICLE_PROPERTY_COUNT; property++)
            cells[property] = read_cell(job.start[property], index);
        particle_place(&job.motion, index, cells, &particle, &launch);
        if (job.launches)
            job.launches[index] = launch;
    }
    particles_step(&job.motion, &particle, &launch, index, job.from, job.to);
    job.particles[index] = particle;
}

} // namespace

size_t particles_bytes(const Table &table) {
    return table.rows *
           (sizeof(Particles) + (table.motion->rules.burst.given ? sizeof(Launches) : 0));
}

cudaError_t particles_bring_to(DeviceParticles &particles, const Table &table,
                               const DeviceColumn *start, cudaStream_t stream) {
    ParticleJob job = {};
    job.motion = *table.motion;
    job.to = motion_steps(table.motion, table.frame);
    job.are_placed = particles.are_placed && particles.steps <= job.to;
    job.from = job.are_placed ? particles.steps : 0;
    if (job.are_placed && job.from == job.to)
        return cudaSuccess;
    memcpy(job.start, start, sizeof job.start);
    job.count = static_cast<uint32_t>(table.rows);
    job.particles = particles.memory.at<Particles>(0);
    if (job.motion.rules.burst.given)
        job.launches = particles.memory.at<Launches>(table.rows * sizeof(Particles));
    particles.are_placed = true;
    particles.steps = job.to;
    step_particles<<<DIVIDE_UP(job.count, ROW_THREADS), ROW_THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}

DeviceColumn particles_column(const DeviceParticles &particles, const Motion &motion,
                              int property) {
    const size_t offsets[MOVED_COUNT] = {offsetof(Particles, x), offsetof(Particles, y),
                                         offsetof(Particles, radius)};
    DeviceColumn column =
        column_at(reinterpret_cast<uintptr_t>(particles.memory.bytes + offsets[property]),
                  sizeof(Particles), FLOAT_CELL);
    column.origin = motion.origin[property];
    return column;
}
