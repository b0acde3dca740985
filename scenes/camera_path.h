// Where a camera is over a film: the options A:B, and key frames.
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"

#define MOST_CAMERA_FRAMES 1e9

typedef enum {
    POSE_AZIMUTH, // in degrees
    POSE_ELEVATION,
    POSE_X, // the centre
    POSE_Y,
    POSE_Z,
    POSE_ZOOM,
    POSE_PARTS,
} PosePart;

// A part that is not given is NaN.
typedef struct {
    double parts[POSE_PARTS];
} Pose;

// What --camera, --center or --zoom gives for the first frame and for the last.
typedef struct {
    Pose first, last;
    bool has_two; // it was written as A:B
} PoseSweep;

// A text such as "0 camera=0,20 zoom=1; 60 zoom=4", and a summary of it.
typedef struct {
    const char *text; // borrowed
    size_t count;
    uint64_t last_frame;
    bool gives[POSE_PARTS];
} KeyFrames;

// Reads A or A:B for the option whose first part is `part`.
bool pose_sweep_parse(const char *text, PosePart part, PoseSweep *sweep) MUST_CHECK;

bool key_frames_parse(const char *text, KeyFrames *frames, Error *error) MUST_CHECK;

typedef struct {
    double frame, value;
} PoseKey;

// The keys of each part, by rising frame.
typedef struct {
    PoseKey *keys[POSE_PARTS];
    size_t counts[POSE_PARTS];
    uint64_t frames;
} CameraPath;

// For a film of `frames`. A part that one of the sweeps gives does not follow the key frames.
bool camera_path_make(CameraPath *path, const KeyFrames *key_frames, const PoseSweep *const *sweeps,
                      size_t sweep_count, uint64_t frames, Error *error) MUST_CHECK;
// Accepts a zeroed path.
void camera_path_free(CameraPath *path);

// A part moves along a cubic that never overshoots its keys, and so evenly between only two. A zoom
// moves geometrically.
Pose camera_path_pose(const CameraPath *path, uint64_t frame);
