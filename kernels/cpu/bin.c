#include <string.h>

#include "kernels/cpu/stages.h"

_Static_assert(CHUNK_MOST_PAIRS <= UINT32_MAX >> ENTRY_BOX_BITS, "an Entry indexes a chunk");
_Static_assert(CIRCLES_PER_READ % CIRCLES_PER_GROUP == 0, "a Desk holds whole groups");

typedef struct {
    const Drawing *drawing;
    Slab slab;
    size_t tasks;
    size_t task_words, task_chunks; // each task's allowance
    atomic_size_t words_used;
} Binning;

// Takes only the words that it needs, from one place for all tasks, so that few pages are touched.
static Chunk complete_chunk(Binning *binning, const Draft *draft, size_t *words_left) {
    const size_t bins = binning->drawing->grid.bin_count, words = bins + 1 + draft->pair_count;
    uint32_t *starts = binning->drawing->buffers[BUFFER_LISTS];
    starts += atomic_fetch_add(&binning->words_used, words);
    *words_left -= words;

    // Scattering moves each bin's cursor on to where the next bin starts.
    uint32_t *cursors = starts + 1;
    Entry *entries = cursors + bins;
    starts[0] = 0;
    count_pairs_by_bin(draft, cursors, bins);
    scan_counts(cursors, bins);
    scatter_pairs(draft, cursors, entries);
    return (Chunk){draft->circles, entries, starts};
}

// Reads the last of the `available` circles from `first` on, and returns how many.
static size_t read_circles(const Frame *frame, uint64_t first, size_t available, Desk *desk) {
    const size_t count = MIN_OF(available, CIRCLES_PER_READ);
    frame_read(frame, first + available - count, count, desk->discs, desk->colors);
    memset(desk->discs + count, 0, (ROUND_UP(count, CIRCLES_PER_GROUP) - count) * sizeof(Disc));
    return count;
}

static void bin_share(void *context, size_t task, unsigned worker) {
    Binning *binning = context;
    const Drawing *drawing = binning->drawing;
    const Plan *plan = &drawing->plan;
    const Slab slab = binning->slab;
    const size_t in_front = slab.count * task / binning->tasks;
    const size_t share = slab.count * (task + 1) / binning->tasks - in_front;
    const uint64_t first = slab.first + slab.count - in_front - share;

    const size_t desk_number = binning->tasks <= plan->desks ? task : worker;
    Desk *desk = (Desk *)((char *)drawing->buffers[BUFFER_DESKS] + desk_number * plan->desk_bytes);
    Chunk *chunks = (Chunk *)drawing->buffers[BUFFER_CHUNKS] + task * binning->task_chunks;
    const size_t room = MIN_OF(slab.count, plan->slab_circles),
                 place = room * task / binning->tasks;
    Draft draft = {.circles = (Circle *)drawing->buffers[BUFFER_CIRCLES] + place,
                   .pairs = desk->pairs,
                   .most_circles = room * (task + 1) / binning->tasks - place};
    BinTask done = {0};
    size_t words_left = binning->task_words, on_desk = 0;
    while (done.circles < share && draft.most_circles > 0 && words_left >= plan->chunk_words) {
        if (on_desk == 0)
            on_desk = read_circles(drawing->frame, first, share - done.circles, desk);
        const size_t left = count_pair_circles(drawing, slab.shading, desk, on_desk, &draft);
        done.circles += on_desk - left;
        on_desk = left;
        const bool goes_on = done.circles < share && draft.circle_count < draft.most_circles;
        if (draft.pair_count >= (goes_on ? plan->chunk_pairs : 1)) {
            chunks[done.chunks++] = complete_chunk(binning, &draft, &words_left);
            done.pairs += draft.pair_count;
            done.kept += draft.circle_count;
            draft = (Draft){.circles = draft.circles + draft.circle_count,
                            .pairs = desk->pairs,
                            .most_circles = draft.most_circles - draft.circle_count};
        }
    }
    done.is_cut_short = done.circles < share;
    ((BinTask *)drawing->buffers[BUFFER_TASKS])[task] = done;
}

// A task for each desk, if each has enough to do. More tasks even out the load but make the lists
// shorter, so they are for long slabs, and for large circles, whose costs differ most.
static size_t task_count(const Drawing *drawing, size_t circles, double pairs_per_circle) {
    const Plan *plan = &drawing->plan;
    const size_t pairs = (size_t)((double)circles * fmax(pairs_per_circle, 1));
    const size_t useful = pairs / MAX_OF(TASK_LEAST_PAIRS, drawing->grid.bin_count);
    const size_t rounds = pairs_per_circle > UNEVEN_PAIRS_PER_CIRCLE
                              ? TASKS_PER_THREAD
                              : MAX_OF(2 * pairs / (plan->desks * plan->chunk_pairs), 1);
    const size_t most =
        MIN_OF(MIN_OF(rounds * plan->desks, plan->tasks), MIN_OF(circles, plan->slab_circles));
    return MAX_OF(MIN_OF(useful, most), 1);
}

Binned bin_slab(const Drawing *drawing, Slab slab, double pairs_per_circle) {
    const size_t tasks = task_count(drawing, slab.count, pairs_per_circle);
    const size_t task_words = drawing->plan.list_words / tasks;
    Binning binning = {drawing, slab, tasks, task_words, task_words / drawing->plan.chunk_pairs + 1,
                       0};
    pool_run(drawing->pool, tasks, bin_share, &binning);

    // What lies behind a task that was cut short must wait for the next slab.
    const BinTask *done = drawing->buffers[BUFFER_TASKS];
    Chunk *chunks = drawing->buffers[BUFFER_CHUNKS];
    Binned binned = {{slab.first + slab.count, 0, slab.shading}, chunks, 0, 0, 0};
    for (size_t task = 0; task < tasks && (task == 0 || !done[task - 1].is_cut_short); task++) {
        memmove(chunks + binned.chunk_count, chunks + task * binning.task_chunks,
                done[task].chunks * sizeof *chunks);
        binned.chunk_count += done[task].chunks;
        binned.kept_count += done[task].kept;
        binned.pair_count += done[task].pairs;
        binned.slab.first -= done[task].circles;
        binned.slab.count += done[task].circles;
    }
    return binned;
}
