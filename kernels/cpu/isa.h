// The loops that are compiled once for each instruction set, and the choice between them.
#pragma once

#include "kernels/backend.h"
#include "kernels/core/vectors.h"
#include "kernels/cpu/tiles.h"
#include "kernels/cpu/tuning.h"

// Where a group of circles falls on a grid.
typedef struct {
    // A bit for each circle that touches the box of the open tiles, the lowest for the last.
    uint64_t inside;
    // The one tile that a circle touches, or NEIGHBOURING_TILES (up to 2 x 2), or MANY_TILES.
    _Alignas(VECTOR_ALIGNMENT) uint32_t tile[CIRCLES_PER_GROUP];
    ListEntry entry[CIRCLES_PER_GROUP]; // for that one tile, with 0 for the circle
    // The first and last block that it touches, counted from the window's corner.
    uint32_t left[CIRCLES_PER_GROUP], right[CIRCLES_PER_GROUP];
    uint32_t top[CIRCLES_PER_GROUP], bottom[CIRCLES_PER_GROUP];
    float extra[CIRCLES_PER_GROUP]; // its PreparedDisc's
} GroupBoxes;

_Static_assert(CIRCLES_PER_GROUP == 64, "a group has a bit for each circle");

enum { NEIGHBOURING_TILES = 1 << 30, MANY_TILES };

// The tiles under a group of points.
typedef struct {
    uint64_t inside; // bit i is set where point i touches the box of the open tiles
    _Alignas(
        VECTOR_ALIGNMENT) uint32_t tile[CIRCLES_PER_GROUP]; // the top-left one, and these flags
} PointTiles;

enum { ALSO_TILE_RIGHT = 1 << 29, ALSO_TILE_BELOW = 1 << 30 };

// One tile's share of one slab.
typedef struct {
    const Frame *frame;
    PixelBox box;
    void *sums; // tile_sums_size() bytes
    Shading shading;
    const Stroke *stroke; // or NULL
    bool exact;
    const CircleChunk *chunks; // front first
    size_t chunk_count;
    uint32_t bin;
} TileJob;

typedef struct {
    const char *name;
    int lanes;
    Vectors vectors; // what the processor must have
    // Takes exactly CIRCLES_PER_GROUP discs.
    void (*locate)(const Canvas *canvas, Shading shading, const TileGrid *grid, const Disc *discs,
                   GroupBoxes *footprints);
    // Sets the sums of a tile on which nothing is painted yet, and returns its blocks.
    BlockSet (*blank)(const TileJob *job);
    // Paints the tile's circles on its `open` blocks, and returns those that are open still.
    BlockSet (*paint)(const TileJob *job, BlockSet open);
    // Writes the tile's pixels, the top-left one at `corner`.
    void (*finish)(const TileJob *job, uint8_t *corner, size_t stride);
    // Like `locate`. Returns false if a circle inside is too large for a point.
    bool (*locate_points)(const Canvas *canvas, const TileGrid *grid, const Disc *discs,
                          PointTiles *found);
    // Like `paint`, for chunks of pages.
    BlockSet (*paint_pages)(const TileJob *job, BlockSet open);
    // Adds points to the `density` sums of all the tiles of `box`. Returns false where it meets a
    // circle that is too large. It may read the arrays up to the end of a group.
    bool (*paint_plane)(const Canvas *canvas, PixelBox box, void *sums, const Disc *discs,
                        const Color *colors, size_t count);
} InstructionSet;

// The sets that this machine can run, from 0 for the fastest; NULL past the last.
const InstructionSet *instruction_set_usable(size_t rank);

// cpu_backend_open() takes the fastest set. Tests step through the others with this.
Backend *cpu_backend_open_with(const InstructionSet *set, const BackendOptions *options,
                               Error *error) MUST_CHECK;

#ifdef __x86_64__
extern const InstructionSet AVX512_SET, AVX2_SET;
#endif
extern const InstructionSet PORTABLE_SET;
