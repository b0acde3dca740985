// What the camera's settings say by themselves, before any row is read.
#pragma once

#include "scenes/settings.h"

// Refuses what contradicts the camera or the spheres, and gives a camera its fitted view. `scene`
// and `options` are the two parts that `settings` was made of.
bool camera_settings_apply(Settings *settings, const Settings *scene, const Settings *options,
                           Error *error) MUST_CHECK;

// Whether an option or the key frames give this part of the pose.
bool settings_give_pose(const Settings *settings, PosePart part);

// Whether a frame may show something other than the view's corners in x and y.
bool settings_alter_view(const Settings *settings);

// Whether the frames differ in their view; and in their direction.
bool camera_moves(const Settings *settings);
bool camera_turns(const Settings *settings);

// How many frames a still input is to make.
uint64_t camera_still_frames(const Settings *settings, double fps);

// The azimuth and elevation that hold where none are given.
Pose camera_default_angles(const Settings *settings, bool is_flat);

// A parallel camera with the pose's angles, whose centre is the origin.
Camera camera_of_angles(const Settings *settings, const Pose *pose);
