// Splits a slab between tasks, each of which reads its share and lists it by tile.
#include <string.h>

#include "kernels/cpu/stages.h"

_Static_assert(CHUNK_MOST_PAIRS <= UINT32_MAX >> ENTRY_BOX_BITS, "a ListEntry indexes a chunk");
_Static_assert(CIRCLES_PER_READ % CIRCLES_PER_GROUP == 0, "a BinScratch holds whole groups");

typedef struct {
    const WindowJob *window_job;
    Slab slab;
    bool is_points;
    size_t tasks;
    size_t room;                    // in circles, for all tasks
    size_t task_words, task_chunks; // each task's allowance
    atomic_size_t words_used;
} BinJob;

static size_t chunk_words(const WindowJob *job, const ChunkBuilder *builder) {
    return job->grid.bin_count + 1 + builder->pair_count;
}

// Takes only the words that it needs, from one place for all tasks, so that few pages are touched.
static CircleChunk complete_chunk(BinJob *bin_job, const ChunkBuilder *builder) {
    const WindowJob *job = bin_job->window_job;
    uint32_t *words = job->buffers[BUFFER_LISTS];
    words += atomic_fetch_add(&bin_job->words_used, chunk_words(job, builder));
    return chunk_finish(builder, job->grid.bin_count, words);
}

size_t scratch_read(BinScratch *scratch, const Frame *frame, uint64_t first, size_t available) {
    const size_t count = MIN_OF(available, CIRCLES_PER_READ);
    frame_read(frame, first + available - count, count, scratch->discs, scratch->colors);
    const size_t padding = ROUND_UP(count, CIRCLES_PER_GROUP) - count;
    memset(scratch->discs + count, 0, padding * sizeof(Disc));
    memset(scratch->colors + count, 0, padding * sizeof(Color));
    return count;
}

// Makes as many chunks as the share needs, or as fit.
static BinResult fill_chunks(BinJob *bin_job, Slab share, BinScratch *scratch, ChunkBuilder builder,
                             CircleChunk *chunks) {
    const WindowJob *job = bin_job->window_job;
    const BandPlan *plan = &job->plan;
    BinResult done = {0};
    size_t words_left = bin_job->task_words, unpaired = 0;
    while (done.circles < share.count && builder.most_circles > 0 &&
           words_left >= plan->chunk_words) {
        if (unpaired == 0)
            unpaired = scratch_read(scratch, job->frame, share.first, share.count - done.circles);
        const size_t left = chunk_add_circles(job, share.shading, scratch, unpaired, &builder);
        done.circles += unpaired - left;
        unpaired = left;
        const bool goes_on =
            done.circles < share.count && builder.circle_count < builder.most_circles;
        if (builder.pair_count >= (goes_on ? plan->chunk_pairs : 1)) {
            words_left -= chunk_words(job, &builder);
            chunks[done.chunks++] = complete_chunk(bin_job, &builder);
            done.pairs += builder.pair_count;
            done.kept += builder.circle_count;
            builder = (ChunkBuilder){.circles = builder.circles + builder.circle_count,
                                     .pairs = scratch->pairs,
                                     .most_circles = builder.most_circles - builder.circle_count};
        }
    }
    return done;
}

static void bin_share(void *context, size_t task, unsigned worker) {
    BinJob *bin_job = context;
    const WindowJob *job = bin_job->window_job;
    const BandPlan *plan = &job->plan;
    const Slab slab = bin_job->slab;
    const size_t tasks = bin_job->tasks, in_front = slab.count * task / tasks;
    const size_t count = slab.count * (task + 1) / tasks - in_front;
    const Slab share = {slab.first + slab.count - in_front - count, count, slab.shading,
                        slab.stroke};

    BinScratch *scratch = scratch_at(job, tasks <= plan->scratch_count ? task : worker);
    CircleChunk *chunks = (CircleChunk *)job->buffers[BUFFER_CHUNKS] + task * bin_job->task_chunks;
    const size_t place = bin_job->room * task / tasks;
    ChunkBuilder builder = {.circles = (BinnedCircle *)job->buffers[BUFFER_CIRCLES] + place,
                            .pairs = scratch->pairs,
                            .most_circles = bin_job->room * (task + 1) / tasks - place};
    BinResult done;
    if (bin_job->is_points) {
        done = pages_fill(job, share, scratch, &builder);
        chunks[done.chunks++] = complete_chunk(bin_job, &builder);
    } else {
        done = fill_chunks(bin_job, share, scratch, builder, chunks);
    }
    done.is_cut_short = done.circles < count;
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

static BinnedSlab run_tasks(const WindowJob *job, Slab slab, size_t tasks, size_t room,
                            bool is_points) {
    const size_t task_words = job->plan.list_words / tasks;
    BinJob bin_job = {
        job, slab, is_points, tasks, room, task_words, task_words / job->plan.chunk_pairs + 1, 0};
    pool_run(job->pool, tasks, bin_share, &bin_job);

    // What lies behind a task that was cut short must wait for the next slab.
    const BinResult *done = job->buffers[BUFFER_TASKS];
    CircleChunk *chunks = job->buffers[BUFFER_CHUNKS];
    BinnedSlab binned = {
        {slab.first + slab.count, 0, slab.shading, slab.stroke}, chunks, 0, 0, 0, is_points};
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

BinnedSlab bin_slab(const WindowJob *job, Slab slab, double pairs_per_circle) {
    return run_tasks(job, slab, task_count(job, slab.count, pairs_per_circle),
                     MIN_OF(slab.count, job->plan.slab_circles), false);
}

BinnedSlab bin_points(const WindowJob *job, Slab slab) {
    const BandPlan *plan = &job->plan;
    const size_t bytes = plan->page_tasks * plan->task_pages * page_size(job->frame->canvas.blend);
    return run_tasks(job, slab, plan->page_tasks, bytes / sizeof(BinnedCircle), true);
}
