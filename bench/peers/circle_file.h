// How the peers get their circles: a bare array of these, which costs them nothing to parse.
#pragma once

// In the unit square, with y upward.
typedef struct {
    float x, y, radius, red, green, blue, alpha;
} PlainCircle;
