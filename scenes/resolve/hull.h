// A convex solid around a film's circles, so that any camera can be fitted without another pass.
#pragma once

#include "kernels/core/row_statistics.h"

// The normals of a cube's faces, edges and corners, and two more. They leave a ball at most 13%
// too wide.
enum { HULL_FIXED_DIRECTIONS = 13, HULL_DIRECTIONS = HULL_FIXED_DIRECTIONS + 2 };
enum { MOST_HULL_CORNERS = 96 };

// Zeroed, it has not been started.
typedef struct {
    bool is_started;
    double directions[HULL_DIRECTIONS][3]; // of length 1; the first three are x, y and z
    Interval extents[HULL_DIRECTIONS];
} Hull;

typedef struct {
    size_t count;
    double points[MOST_HULL_CORNERS][3];
} HullCorners;

// An empty hull, which will be exact along the two axes of a camera's plane.
Hull hull_start(const Camera *camera);

// Adds a box that may be tilted, given as a corner and the edges from it, and grown by a radius.
void hull_add_cell(Hull *hull, const double origin[3], const double edges[3][3], double radius);

// Adds the rows that can be drawn. Those with no radius of their own in data units have `radius`.
bool hull_add_rows(Hull *hull, const Table *table, const Channels *channels, double radius,
                   Pool *pool, Error *error) MUST_CHECK;

// There are none where it is empty.
void hull_find_corners(const Hull *hull, HullCorners *corners);
