// Splits a slab between tasks, each of which reads its share and lists it by tile.
#include <string.h>

#include "kernels/cpu/stages.h"

_Static_assert(CHUNK_MOST_PAIRS <= UINT32_MAX >> ENTRY_BOX_BITS, "a ListEntry indexes a chunk");
_Static_assert(CIRCLES_PER_READ % CIRCLES_PER_GROUP == 0, "a BinScratch holds whole groups");

typedef struct {
    const WindowJob *window_job;
    Slab slab;
    size_t tasks;
    size_t task_words, task_chunks; // each task's allowance
    atomic_size_t words_used;
} BinJob;

// Takes only the words that it needs, from one place for all tasks, so that few pages are touched.
static CircleChunk complete_chunk(BinJob *bin_job, const ChunkBuilder *builder,
                                  size_t *words_left) {
    const size_t bins = bin_job->window_job->grid.bin_count, words = bins + 1 + builder->pair_count;
    uint32_t *lists = bin_job->window_job->buffers[BUFFER_LISTS];
    *words_left -= words;
    return chunk_finish(builder, bins, lists + atomic_fetch_add(&bin_job->words_used, words));
}

// Reads the last of the `available` circles from `first` on, and returns how many.
static size_t read_circles(const Frame *frame, uint64_t first, size_t available,
                           BinScratch *scratch) {
    const size_t count = MIN_OF(available, CIRCLES_PER_READ);
    frame_read(frame, first + available - count, count, scratch->discs, scratch->colors);
    memset(scratch->discs + count, 0, (ROUND_UP(count, CIRCLES_PER_GROUP) - count) * sizeof(Disc));
    return count;
}

static void bin_share(void *context, size_t task, unsigned worker) {
    BinJob *bin_job = context;
    const WindowJob *job = bin_job->window_job;
    const BandPlan *plan = &job->plan;
    const Slab slab = bin_job->slab;
    const size_t in_front = slab.count * task / bin_job->tasks;
    const size_t share = slab.count * (task + 1) / bin_job->tasks - in_front;
    const uint64_t first = slab.first + slab.count - in_front - share;

    const size_t scratch_index = bin_job->tasks <= plan->scratch_count ? task : worker;
    BinScratch *scratch =
        (BinScratch *)((char *)job->buffers[BUFFER_SCRATCH] + scratch_index * plan->scratch_bytes);
    CircleChunk *chunks = (CircleChunk *)job->buffers[BUFFER_CHUNKS] + task * bin_job->task_chunks;
    const size_t room = MIN_OF(slab.count, plan->slab_circles),
                 place = room * task / bin_job->tasks;
    ChunkBuilder builder = {.circles = (BinnedCircle *)job->buffers[BUFFER_CIRCLES] + place,
                            .pairs = scratch->pairs,
                            .most_circles = room * (task + 1) / bin_job->tasks - place};
    BinResult done = {0};
    size_t words_left = bin_job->task_words, unpaired = 0;
    while (done.circles < share && builder.most_circles > 0 && words_left >= plan->chunk_words) {
        if (unpaired == 0)
            unpaired = read_circles(job->frame, first, share - done.circles, scratch);
        const size_t left = chunk_add_circles(job, slab.shading, scratch, unpaired, &builder);
        done.circles += unpaired - left;
        unpaired = left;
        const bool goes_on = done.circles < share && builder.circle_count < builder.most_circles;
        if (builder.pair_count >= (goes_on ? plan->chunk_pairs : 1)) {
            chunks[done.chunks++] = complete_chunk(bin_job, &builder, &words_left);
            done.pairs += builder.pair_count;
            done.kept += builder.circle_count;
            builder = (ChunkBuilder){.circles = builder.circles + builder.circle_count,
                                     .pairs = scratch->pairs,
                                     .most_circles = builder.most_circles - builder.circle_count};
        }
    }
    done.is_cut_short = done.circles < share;
    ((BinResult *)job->buffers[BUFFER_TASKS])[task] = done;
}

// A task for each thread, if each has enough to do. More tasks even out the load but make the lists
// shorter, so they are for long slabs, and for large circles, whose costs differ most.
static size_t task_count(const WindowJob *job, size_t circles, double pairs_per_circle) {
    const BandPlan *plan = &job->plan;
    const size_t pairs = (size_t)((double)circles * fmax(pairs_per_circle, 1));
    const size_t useful = pairs / MAX_OF(TASK_LEAST_PAIRS, job->grid.bin_count);
    const size_t rounds = pairs_per_circle > UNEVEN_PAIRS_PER_CIRCLE
                              ? TASKS_PER_THREAD
                              : MAX_OF(2 * pairs / (plan->scratch_count * plan->chunk_pairs), 1);
    const size_t most = MIN_OF(MIN_OF(rounds * plan->scratch_count, plan->tasks),
                               MIN_OF(circles, plan->slab_circles));
    return MAX_OF(MIN_OF(useful, most), 1);
}

BinnedSlab bin_slab(const WindowJob *job, Slab slab, double pairs_per_circle) {
    const size_t tasks = task_count(job, slab.count, pairs_per_circle);
    const size_t task_words = job->plan.list_words / tasks;
    BinJob bin_job = {job, slab, tasks, task_words, task_words / job->plan.chunk_pairs + 1, 0};
    pool_run(job->pool, tasks, bin_share, &bin_job);

    // What lies behind a task that was cut short must wait for the next slab.
    const BinResult *done = job->buffers[BUFFER_TASKS];
    CircleChunk *chunks = job->buffers[BUFFER_CHUNKS];
    BinnedSlab binned = {{slab.first + slab.count, 0, slab.shading}, chunks, 0, 0, 0};
    for (size_t task = 0; task < tasks && (task == 0 || !done[task - 1].is_cut_short); task++) {
        memmove(chunks + binned.chunk_count, chunks + task * bin_job.task_chunks,
                done[task].chunks * sizeof *chunks);
        binned.chunk_count += done[task].chunks;
        binned.kept_count += done[task].kept;
        binned.pair_count += done[task].pairs;
        binned.slab.first -= done[task].circles;
        binned.slab.count += done[task].circles;
    }
    return binned;
}
