// The part of a CircleMap that turns points in space into points of the picture's plane.
#pragma once

#include <stddef.h>

#include "kernels/core/canvas.h"

typedef enum { CAMERA_NONE, CAMERA_OF_DISCS, CAMERA_OF_SPHERES } CameraKind;
typedef enum { CAMERA_RIGHT, CAMERA_UP, CAMERA_AWAY, CAMERA_AXES } CameraAxis;

// Lengths are in data units. The picture's plane passes through the centre.
typedef struct {
    CameraKind kind;
    double center[3];
    double axes[CAMERA_AXES][3];
    double spread; // 1 / the eye's distance from the centre; 0 for a parallel view
} Camera;

// What lies nearer to the eye than this share of its distance is not drawn.
#define CAMERA_NEAREST 0.02

SHARED_INLINE double length_along(const double direction[3], double x, double y, double z) {
    return direction[0] * x + direction[1] * y + direction[2] * z;
}

// Replaces x, y and z by the offsets from the centre along the camera's axes.
SHARED_INLINE void camera_turn(const Camera *__restrict camera, double *__restrict xs,
                               double *__restrict ys, double *__restrict zs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double x = xs[i] - camera->center[0], y = ys[i] - camera->center[1];
        const double z = zs[i] - camera->center[2];
        xs[i] = length_along(camera->axes[CAMERA_RIGHT], x, y, z);
        ys[i] = length_along(camera->axes[CAMERA_UP], x, y, z);
        zs[i] = length_along(camera->axes[CAMERA_AWAY], x, y, z);
    }
}

// How many times smaller things look at a depth than in the picture's plane.
SHARED_INLINE double camera_shrinkage(const Camera *camera, double depth) {
    return 1 + depth * camera->spread;
}

// Brings turned discs into the picture's plane. One that is too near loses its place.
SHARED_INLINE void camera_foreshorten(const Camera *__restrict camera, double least_radius,
                                      double *__restrict xs, double *__restrict ys,
                                      const double *__restrict depths, double *__restrict radii,
                                      size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double shrinkage = camera_shrinkage(camera, depths[i]);
        const double factor = 1 / (shrinkage >= CAMERA_NEAREST ? shrinkage : (double)NAN);
        const double radius = radii[i] * factor;
        xs[i] *= factor;
        ys[i] *= factor;
        radii[i] = ((radius >= 0) & (radius < least_radius)) ? least_radius : radius;
    }
}
