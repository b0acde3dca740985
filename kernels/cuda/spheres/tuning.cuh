// The sizes with which the GPU draws spheres, and why each has its value.
#pragma once

#include "kernels/cuda/tuning.cuh"

// A warp takes a patch of pixels, one to a lane. Each patch knows its farthest depth.
constexpr int PATCH_COLUMNS = 8, PATCH_ROWS = 4;
static_assert(PATCH_COLUMNS * PATCH_ROWS == WARP);

constexpr unsigned SPHERE_THREADS = 256;

// By the size of its box, a sphere is drawn by the thread that read it, by a group of lanes, by a
// warp, or by many warps. With 4 or 25 pixels for a thread, packings take up to 70% longer.
constexpr int MOST_PIXELS_FOR_THREAD = 9;
constexpr int SPHERE_GROUP_LANES = 8, MOST_SPHERE_GROUP_PIXELS = 400;
constexpr int MOST_PATCHES_FOR_WARP = 512;
// A thread looks at no more patches than this, to learn whether a sphere is hidden.
constexpr int MOST_PATCHES_TO_CULL = 16;
// Enough to fill an H100. The host does not know how many spheres are listed.
constexpr unsigned LIST_BLOCKS = 1056;

// Where a slab covers the picture more often than this, its front is drawn first, to hide the rest.
constexpr float LEAST_COVER_FOR_FRONT = 4;
// In typical radii: the side of the squares in which the nearest centre is found, and how far
// behind that the front reaches. A patch hides nothing until it has no gap left: with 9, ten
// million packed spheres take half as long again.
constexpr float FRONT_SQUARE_RADII = 2, FRONT_DEPTH_RADII = 16;
constexpr int LEAST_FRONT_SHIFT = 2;
