// Key frames are met exactly, and joined with no jolt and no overshoot.
#include <math.h>

#include "scenes/camera_path.h"
#include "tests/support/testing.h"

static CameraPath path_of(const char *text, const PoseSweep *sweep, uint64_t frames) {
    KeyFrames keys;
    CameraPath path = {0};
    Error error;
    if (!key_frames_parse(text, &keys, &error) ||
        !camera_path_make(&path, &keys, &sweep, sweep != NULL, frames, &error))
        test_fail("%s", error.message);
    return path;
}

static double azimuth_at(const CameraPath *path, uint64_t frame) {
    return camera_path_pose(path, frame).parts[POSE_AZIMUTH];
}

static void speed_never_jumps_and_keys_are_never_passed(void **state) {
    (void)state;
    CameraPath path = path_of(
        "1000 camera=0,0; 2000 camera=80,0; 5000 camera=90,0; 6000 camera=10,0", NULL, 7000);
    assert_true(azimuth_at(&path, 0) == 0 && azimuth_at(&path, 2000) == 80);
    assert_true(azimuth_at(&path, 5000) == 90 && azimuth_at(&path, 6999) == 10);
    for (uint64_t frame = 1; frame < 6999; frame++) {
        const double before = azimuth_at(&path, frame - 1), now = azimuth_at(&path, frame);
        assert_true(frame <= 5000 ? now >= before : now <= before);
        // Straight lines would change their speed by 0.08 at a key.
        assert_true(fabs(azimuth_at(&path, frame + 1) - 2 * now + before) < 0.001);
    }
    camera_path_free(&path);
}

static void each_part_follows_its_own_keys_or_an_option(void **state) {
    (void)state;
    PoseSweep center;
    assert_true(pose_sweep_parse("0,0:8,4", POSE_X, &center));
    CameraPath path = path_of("0 zoom=1 center=9,9; 1 center=7,7; 4 zoom=16;", &center, 5);
    const Pose pose = camera_path_pose(&path, 1);
    assert_true(fabs(pose.parts[POSE_ZOOM] - 2) < 1e-12);
    assert_true(pose.parts[POSE_X] == 2 && pose.parts[POSE_Y] == 1);
    assert_true(isnan(pose.parts[POSE_Z]) && isnan(pose.parts[POSE_AZIMUTH]));
    camera_path_free(&path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speed_never_jumps_and_keys_are_never_passed),
        cmocka_unit_test(each_part_follows_its_own_keys_or_an_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
