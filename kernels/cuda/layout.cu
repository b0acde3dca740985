#include "kernels/cuda/layout.cuh"

#include "kernels/cuda/png/strips.cuh"
#include "kernels/cuda/spheres/window.cuh"

namespace {

constexpr size_t ALIGNMENT = 256;
constexpr size_t CHUNK_RANGE_BYTES = BINS * sizeof(ListRange);
constexpr size_t CHUNK_BIN_BYTES =
    CHUNK_RANGE_BYTES + SMALL_CHUNK * ENTRIES_PER_CIRCLE * sizeof(uint32_t);
constexpr size_t CHUNK_BYTES = SMALL_CHUNK * (sizeof(Disc) + sizeof(Color)) + CHUNK_BIN_BYTES;
static_assert(SMALL_CHUNK * 2 * GRID / 8 <= CHUNK_BIN_BYTES && SMALL_CHUNK % MASK_THREADS == 0,
              "masks must fit where lists would");
static_assert(RANGES_TOGETHER % (LARGE_CHUNK / SMALL_CHUNK) == 0,
              "the bins need room for whole large chunks");
static_assert(SMALL_CHUNK * sizeof(uint2) <= CHUNK_BIN_BYTES,
              "the scratch of ink and spheres must fit where lists would");

size_t reserve_bytes(DeviceLayout &layout, size_t bytes) {
    const size_t offset = layout.bytes;
    layout.bytes += ROUND_UP(bytes, ALIGNMENT);
    return offset;
}

// What a pixel needs between slabs.
size_t unfinished_pixel_bytes(const Frame *frame, size_t slab_capacity) {
    if (frame->canvas.blend != BLEND_OVER)
        return ink_channels(frame->canvas.blend) * sizeof(uint64_t);
    const uint64_t count = frame_circle_count(frame);
    const bool is_one_slab =
        count == 0 || frame_slab_before(frame, count, slab_capacity).first == 0;
    return is_one_slab ? 0 : sizeof(float4);
}

int shift_to_grid(unsigned pixels) {
    int shift = TILE_SHIFT;
    while ((pixels - 1) >> shift >= GRID)
        shift++;
    return shift;
}

// Every window of spheres draws its margins again, so they are as few and as square as the budget
// allows.
void lay_out_spheres(DeviceLayout &layout, const Frame *frame, size_t budget) {
    const Canvas &canvas = frame->canvas;
    const size_t left = budget - layout.bytes - 2 * ALIGNMENT;
    layout.stride = ROUND_UP(canvas.width, TILE) * canvas_channels(&canvas);
    size_t window_bytes = 0;
    for (uint32_t across = DIVIDE_UP(canvas.width, MOST_SPHERE_WINDOW),
                  down = DIVIDE_UP(canvas.height, MOST_SPHERE_WINDOW);
         ;) {
        layout.window_columns = ROUND_UP(DIVIDE_UP(canvas.width, across), TILE);
        layout.band_rows = ROUND_UP(DIVIDE_UP(canvas.height, down), TILE);
        const size_t band_bytes = size_t{layout.band_rows} * layout.stride;
        window_bytes = sphere_window_bytes(frame, MIN_OF(layout.window_columns, canvas.width),
                                           MIN_OF(layout.band_rows, canvas.height));
        if (band_bytes + window_bytes <= left)
            break;
        const bool may_be_lower =
            layout.band_rows > TILE &&
            (layout.band_rows >= layout.window_columns || band_bytes > left / 2);
        ++(may_be_lower ? down : across);
    }
    layout.pixels = reserve_bytes(layout, size_t{layout.band_rows} * layout.stride);
    layout.unfinished = reserve_bytes(layout, window_bytes);
}

} // namespace

DeviceLayout layout_for(const Frame *frame, size_t budget, bool may_compress) {
    DeviceLayout layout = {};
    // A power of two, so that a film whose count creeps up seldom has to allocate again.
    size_t wanted = SMALL_CHUNK;
    while (wanted < MIN_OF(frame_circle_count(frame), MOST_IN_SLAB))
        wanted *= 2;
    const size_t chunks =
        MIN_OF(wanted / SMALL_CHUNK, budget / (frame->spheres ? 8 : 3) / CHUNK_BYTES);
    layout.slab_capacity = chunks * SMALL_CHUNK;
    layout.discs = reserve_bytes(layout, layout.slab_capacity * sizeof(Disc));
    layout.colors = reserve_bytes(layout, layout.slab_capacity * sizeof(Color));
    layout.bins =
        reserve_bytes(layout, ALIGNMENT + ROUND_UP(chunks, RANGES_TOGETHER) * CHUNK_BIN_BYTES);
    layout.open_bins = reserve_bytes(layout, 2 * MOST_REGIONS * sizeof(OpenBins));
    layout.crowded = reserve_bytes(layout, sizeof(CrowdedTiles));
    layout.density = reserve_bytes(layout, sizeof(DensityMap));

    const Canvas &canvas = frame->canvas;
    if (may_compress)
        layout.strips_bytes =
            strip_scratch_bytes(canvas.width, canvas.height, canvas_channels(&canvas), budget / 4);
    layout.strips = reserve_bytes(layout, layout.strips_bytes);
    if (frame->spheres) {
        lay_out_spheres(layout, frame, budget);
        return layout;
    }

    const size_t across = DIVIDE_UP(canvas.width, TILE), down = DIVIDE_UP(canvas.height, TILE);
    const size_t finished_tile = size_t{TILE * TILE} * canvas_channels(&canvas);
    const size_t unfinished_tile =
        TILE * TILE * unfinished_pixel_bytes(frame, layout.slab_capacity);
    const size_t working_tile = unfinished_tile + sizeof(TileStatus);
    const size_t left = budget - layout.bytes - ALIGNMENT;

    const size_t rows_that_fit = left / (across * (finished_tile + working_tile));
    const size_t band = MIN_OF(MAX_OF(rows_that_fit, 1), down);
    const size_t window = MIN_OF((left - band * across * finished_tile) / working_tile, across);
    layout.band_rows = static_cast<uint32_t>(band * TILE);
    layout.window_columns = static_cast<uint32_t>(window * TILE);
    layout.stride = static_cast<uint32_t>(across * finished_tile / TILE);
    layout.pixels = reserve_bytes(layout, band * across * finished_tile);
    layout.tile_statuses = reserve_bytes(layout, band * window * sizeof(TileStatus));
    layout.unfinished = reserve_bytes(layout, band * window * unfinished_tile);
    return layout;
}

PixelBox Regions::box(unsigned region) const {
    const int32_t left = window.left + static_cast<int32_t>(region % across) * side;
    const int32_t top = window.top + static_cast<int32_t>(region / across) * side;
    return {left, top, MIN_OF(left + side, window.right), MIN_OF(top + side, window.bottom)};
}

Regions regions_for(uint64_t circles, PixelBox window) {
    const unsigned side = circles > MOST_MASKED ? REGION : unsigned{IMAGE_MAX_SIDE};
    const unsigned across = DIVIDE_UP(box_width(window), side);
    return {window, static_cast<int32_t>(side), across,
            across * DIVIDE_UP(box_height(window), side)};
}

DeviceBins bins_for(uint32_t count, bool is_last, PixelBox window, uint8_t *memory) {
    DeviceBins bins = {};
    bins.column_shift = shift_to_grid(box_width(window));
    bins.row_shift = shift_to_grid(box_height(window));
    bins.chosen = reinterpret_cast<BinFormat *>(memory);
    memory += ALIGNMENT;
    bins.lines = reinterpret_cast<uint32_t *>(memory);
    if (count > MOST_MASKED) {
        bins.format = BinFormat::BY_SAMPLE;
        bins.chunk_size = count > MOST_IN_SMALL_CHUNKS ? LARGE_CHUNK : SMALL_CHUNK;
        bins.chunk_count = static_cast<int>(DIVIDE_UP(count, bins.chunk_size));
        bins.word_count = bins.chunk_count * (bins.chunk_size / WARP);
        bins.ranges = reinterpret_cast<ListRange *>(memory);
        bins.entries =
            reinterpret_cast<uint32_t *>(memory + bins.range_count() * CHUNK_RANGE_BYTES);
    } else if (count > MOST_UNBINNED || !is_last) { // only a binning kernel clears the open bins
        bins.format = BinFormat::MASKS;
        bins.word_count = static_cast<int>(ROUND_UP(count, MASK_THREADS) / WARP);
    }
    return bins;
}
