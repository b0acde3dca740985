// Well-known binary (WKB), in which GeoParquet keeps its shapes by default.
#pragma once

#include "formats/io/bytes.h"

// Gives x for axis 0 and y for 1. False for any shape but a point.
bool wkb_point_coordinate(Bytes shape, unsigned axis, double *coordinate);
