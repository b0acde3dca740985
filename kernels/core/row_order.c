// A stable parallel sort that keeps only the rows' numbers: 4 bytes a row.
//
// Rows are distributed, in order, into buckets that fit in a cache, and each bucket is sorted by
// radix. The buckets' bounds are sampled (key, row) pairs, so equal keys fill them evenly too.
#include "kernels/core/row_order.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/core/vectors.h"

enum { SORT_BATCH = 1024 }; // keys read at a time
enum { BUCKET_ROWS = 1 << 15, MAX_BUCKETS = 1 << 13, SAMPLES_PER_BUCKET = 32, CHUNKS = 64 };

typedef struct {
    uint64_t key;
    uint32_t row;
} KeyedRow;

typedef struct {
    const RowOrder *order;
    const Table *table;
    uint32_t rows;
    size_t buckets;    // a power of two
    KeyedRow *bounds;  // the least item of each bucket
    uint32_t *places;  // [chunk][bucket]: first a count, then where the next row goes
    uint32_t *sorted;  // NULL while counting
    KeyedRow *scratch; // [worker][2][largest]
    size_t largest;
} SampleSort;

// The keys of shuffled row numbers are evenly spread, which spares the sort most of its work.
static bool has_even_keys(const SampleSort *sort) {
    return sort->order->kind == ORDER_SHUFFLE && sort->order->column == NO_COLUMN;
}

static void read_depth_keys(const SampleSort *sort, const uint32_t *rows, size_t count,
                            uint64_t *keys) {
    const RowOrder *order = sort->order;
    const bool has_z = order->coordinates[2] != NO_COLUMN;
    double xs[SORT_BATCH], ys[SORT_BATCH], zs[SORT_BATCH];
    sort->table->gather(sort->table, rows, count, order->coordinates, has_z ? 3 : 2,
                        (double *const[]){xs, ys, zs});
    for (size_t i = 0; i < count; i++)
        keys[i] = row_key(order, row_nearness(order, xs[i], ys[i], has_z ? zs[i] : 0));
}

typedef struct {
    uint64_t salt;
    const uint32_t *rows;
    size_t count;
    uint64_t *keys;
} ShuffleJob;

SHARED_INLINE void shuffle_keys(const ShuffleJob *job) {
    enum { BLOCK = 16 }; // a loop of fixed length is vector code
    const RowOrder shuffle = {ORDER_SHUFFLE, .salt = job->salt}; // leaves row_key() no branches
    const uint32_t *rows = job->rows;
    uint64_t *keys = job->keys;
    const size_t count = job->count;
    size_t done = 0;
    for (; done + BLOCK <= count; done += BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            keys[done + i] = row_key(&shuffle, rows[done + i]);
    for (; done < count; done++)
        keys[done] = row_key(&shuffle, rows[done]);
}
VECTOR_VARIANTS(SHUFFLE_KEYS, shuffle_keys);

static void read_keys(const SampleSort *sort, const uint32_t *rows, size_t count, uint64_t *keys) {
    const RowOrder *order = sort->order;
    if (has_even_keys(sort)) {
        SHUFFLE_KEYS[vectors_widest()](&(ShuffleJob){order->salt, rows, count, keys});
        return;
    }
    if (order->kind == ORDER_DEPTH) {
        read_depth_keys(sort, rows, count, keys);
        return;
    }
    double values[SORT_BATCH];
    if (order->column != NO_COLUMN)
        sort->table->gather(sort->table, rows, count, &order->column, 1, (double *const[]){values});
    for (size_t i = 0; i < count; i++)
        keys[i] = row_key(order, order->column != NO_COLUMN ? values[i] : rows[i]);
}

static size_t read_range(const SampleSort *sort, uint64_t first, uint64_t end, uint32_t *rows,
                         uint64_t *keys) {
    const size_t count = (size_t)MIN_OF(end - first, SORT_BATCH);
    for (uint32_t i = 0; i < SORT_BATCH; i++) // a loop of fixed length is vector code
        rows[i] = (uint32_t)first + i;
    read_keys(sort, rows, count, keys);
    return count;
}

static bool is_sorted(const SampleSort *sort) {
    uint32_t rows[SORT_BATCH];
    uint64_t keys[SORT_BATCH], previous = 0;
    for (uint64_t first = 0; first < sort->rows; first += SORT_BATCH)
        for (size_t i = 0, count = read_range(sort, first, sort->rows, rows, keys); i < count;
             i++) {
            if (keys[i] < previous)
                return false;
            previous = keys[i];
        }
    return true;
}

static void sort_by_insertion(KeyedRow *items, size_t count) {
    for (size_t i = 1; i < count; i++)
        for (size_t at = i; at > 0 && items[at].key < items[at - 1].key; at--) {
            const KeyedRow moved = items[at];
            items[at] = items[at - 1];
            items[at - 1] = moved;
        }
}

// Sorts the items of some rows, and returns the half of `scratch` that holds them.
static KeyedRow *sort_items(const SampleSort *sort, const uint32_t *rows, size_t count,
                            KeyedRow *scratch) {
    KeyedRow *items = scratch, *spare = scratch + count;
    uint64_t keys[SORT_BATCH], differing = 0;
    for (size_t first = 0; first < count; first += SORT_BATCH) {
        const size_t part = MIN_OF(count - first, SORT_BATCH);
        read_keys(sort, rows + first, part, keys);
        for (size_t i = 0; i < part; i++) {
            items[first + i] = (KeyedRow){keys[i], rows[first + i]};
            differing |= keys[i] ^ items[0].key;
        }
    }
    enum { DIGIT_BITS = 11, DIGIT_MASK = (1 << DIGIT_BITS) - 1 };
    // Few even keys share their first two digits, so insertion is the cheaper way to finish.
    const int unsorted_bits =
        has_even_keys(sort) ? MAX_OF(64 - __builtin_clzll(differing | 1) - 2 * DIGIT_BITS, 0) : 0;
    differing = differing >> unsorted_bits << unsorted_bits;
    while (differing) { // bits that all keys share need no pass
        const int shift = __builtin_ctzll(differing);
        differing &= ~((uint64_t)DIGIT_MASK << shift);
        uint32_t places[DIGIT_MASK + 2] = {0};
        for (size_t i = 0; i < count; i++)
            places[(items[i].key >> shift & DIGIT_MASK) + 1]++;
        for (size_t digit = 1; digit <= DIGIT_MASK; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[places[items[i].key >> shift & DIGIT_MASK]++] = items[i];
        KeyedRow *const done = spare;
        spare = items;
        items = done;
    }
    if (unsorted_bits > 0)
        sort_by_insertion(items, count);
    return items;
}

static bool choose_bounds(SampleSort *sort, Error *error) {
    const size_t samples = sort->buckets > 1 ? sort->buckets * SAMPLES_PER_BUCKET : 0;
    uint32_t *rows = memory_zeroed(samples, sizeof *rows, error);
    KeyedRow *scratch = rows ? memory_zeroed(2 * samples, sizeof *scratch, error) : NULL;
    if (scratch) {
        for (size_t i = 0; i < samples; i++)
            rows[i] = (uint32_t)sample_place(sort->rows, samples, i, 1);
        const KeyedRow *items = sort_items(sort, rows, samples, scratch);
        for (size_t bucket = 1; bucket < sort->buckets; bucket++)
            sort->bounds[bucket] = items[bucket * SAMPLES_PER_BUCKET];
    }
    free(rows);
    free(scratch);
    return scratch != NULL;
}

// Replaces each key by its bucket.
static void find_buckets(const SampleSort *sort, const uint32_t *rows, size_t count,
                         uint64_t *keys) {
    uint32_t buckets[SORT_BATCH] = {0};
    // All the rows take each step of the search together, so none waits for a load.
    for (uint32_t step = (uint32_t)sort->buckets / 2; step > 0; step /= 2)
        for (size_t i = 0; i < count; i++) {
            const KeyedRow bound = sort->bounds[buckets[i] + step];
            buckets[i] += step * (uint32_t)((bound.key < keys[i]) |
                                            ((bound.key == keys[i]) & (bound.row <= rows[i])));
        }
    for (size_t i = 0; i < count; i++)
        keys[i] = buckets[i];
}

static void distribute_chunk(void *context, size_t chunk, unsigned worker) {
    (void)worker;
    const SampleSort *sort = context;
    uint32_t *places = sort->places + chunk * sort->buckets, *sorted = sort->sorted;
    uint32_t rows[SORT_BATCH];
    uint64_t keys[SORT_BATCH];
    // An even key's first bits are its bucket.
    const int shift = has_even_keys(sort) ? SHUFFLE_KEY_BITS - __builtin_ctzll(sort->buckets) : 0;
    const uint64_t end = sort->rows * (chunk + 1) / CHUNKS;
    for (uint64_t first = sort->rows * chunk / CHUNKS; first < end; first += SORT_BATCH) {
        const size_t count = read_range(sort, first, end, rows, keys);
        if (!has_even_keys(sort))
            find_buckets(sort, rows, count, keys);
        for (size_t i = 0; !sorted && i < count; i++)
            places[keys[i] >> shift]++;
        for (size_t i = 0; sorted && i < count; i++)
            sorted[places[keys[i] >> shift]++] = rows[i];
    }
}

static void counts_to_places(SampleSort *sort) {
    uint32_t total = 0;
    for (size_t bucket = 0; bucket < sort->buckets; bucket++) {
        const uint32_t start = total;
        for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
            uint32_t *place = &sort->places[chunk * sort->buckets + bucket];
            const uint32_t count = *place;
            *place = total;
            total += count;
        }
        sort->largest = MAX_OF(sort->largest, total - start);
    }
}

static void sort_bucket(void *context, size_t bucket, unsigned worker) {
    const SampleSort *sort = context;
    const uint32_t *ends = sort->places + (CHUNKS - 1) * sort->buckets;
    const uint32_t first = bucket ? ends[bucket - 1] : 0, count = ends[bucket] - first;
    const KeyedRow *items =
        sort_items(sort, sort->sorted + first, count, sort->scratch + worker * 2 * sort->largest);
    for (uint32_t i = 0; i < count; i++)
        sort->sorted[first + i] = items[i].row;
}

static bool sort_all(SampleSort *sort, Pool *pool, Error *error) {
    sort->bounds = memory_zeroed(sort->buckets, sizeof *sort->bounds, error);
    if (!sort->bounds || !(has_even_keys(sort) || choose_bounds(sort, error)))
        return false;
    sort->places = memory_zeroed(CHUNKS * sort->buckets, sizeof *sort->places, error);
    if (!sort->places)
        return false;
    pool_run(pool, CHUNKS, distribute_chunk, sort);
    counts_to_places(sort);
    sort->scratch = memory_bulk(sort->largest * 2 * pool_size(pool), sizeof(KeyedRow), error);
    sort->sorted = sort->scratch ? memory_bulk(sort->rows, sizeof *sort->sorted, error) : NULL;
    if (!sort->sorted)
        return false;
    pool_run(pool, CHUNKS, distribute_chunk, sort);
    pool_run(pool, sort->buckets, sort_bucket, sort);
    return true;
}

bool row_order_sort(RowOrder *order, const Table *table, Pool *pool, Error *error) {
    SampleSort sort = {.order = order, .table = table, .rows = (uint32_t)table->rows, .buckets = 1};
    while (sort.buckets < MAX_BUCKETS && sort.buckets * BUCKET_ROWS < sort.rows)
        sort.buckets *= 2;
    pthread_mutex_lock(&order->lock);
    const bool done = order->is_sorted || is_sorted(&sort) ||
                      sort_all(&sort, sort.buckets > 1 ? pool : NULL, error);
    order->is_sorted = done;
    if (sort.sorted)
        order->rows = sort.sorted;
    pthread_mutex_unlock(&order->lock);
    free(sort.bounds);
    free(sort.places);
    free(sort.scratch);
    return done;
}

void row_order_free(RowOrder *order) {
    if (!order)
        return;
    free(order->ranks);
    free(order->rows);
    free(order);
}
