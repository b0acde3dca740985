#include "scenes/camera_path.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "kernels/core/portable_math.h"
#include "scenes/words.h"

#define BLANKS " \t\n"

typedef struct {
    const char *name, *expected;
    PosePart first;
    size_t least_count, most_count;
    double least, most;
} PoseGroup;

static const PoseGroup GROUPS[] = {
    {"camera", "AZIMUTH,ELEVATION in degrees", POSE_AZIMUTH, 2, 2, -1e6, 1e6},
    {"center", "X,Y or X,Y,Z", POSE_X, 2, 3, -1e300, 1e300},
    {"zoom", "a number from 1e-12 to 1e12", POSE_ZOOM, 1, 1, 1e-12, 1e12},
};

static Pose pose_empty(void) {
    return (Pose){{NAN, NAN, NAN, NAN, NAN, NAN}};
}

static bool read_group(const PoseGroup *group, const char *text, size_t length, Pose *pose) {
    double *parts = pose->parts + group->first;
    const size_t count = words_to_numbers(text, length, parts, group->most_count);
    for (size_t i = 0; i < count; i++)
        if (parts[i] < group->least || parts[i] > group->most)
            return false;
    return count >= group->least_count;
}

bool pose_sweep_parse(const char *text, PosePart part, PoseSweep *sweep) {
    const PoseGroup *group = GROUPS;
    while (group->first != part)
        group++;
    const size_t length = strcspn(text, ":");
    const char *last = text[length] ? text + length + 1 : text;
    *sweep = (PoseSweep){pose_empty(), pose_empty(), last != text};
    return read_group(group, text, length, &sweep->first) &&
           read_group(group, last, strlen(last), &sweep->last) &&
           isnan(sweep->first.parts[POSE_Z]) == isnan(sweep->last.parts[POSE_Z]);
}

static bool read_assignment(const char *word, size_t length, Pose *pose, Error *error) {
    const int shown = (int)MIN_OF(length, 80);
    for (const PoseGroup *group = GROUPS; group < GROUPS + COUNT_OF(GROUPS); group++) {
        const size_t name = strlen(group->name);
        if (strncmp(word, group->name, name) == 0 && word[name] == '=')
            return read_group(group, word + name + 1, length - name - 1, pose) ||
                   error_usage(error, "expected %s, not \"%.*s\"", group->expected, shown, word);
    }
    return error_usage(error, "expected camera=, center= or zoom=, not \"%.*s\"", shown, word);
}

// Moves `text` past the key frame and its semicolon.
static bool read_key_frame(const char **text, double *frame, Pose *pose, Error *error) {
    const char *word = *text + strspn(*text, BLANKS);
    size_t length = strcspn(word, ";" BLANKS);
    if (words_to_numbers(word, length, frame, 1) != 1 || *frame != floor(*frame) || *frame < 0 ||
        *frame >= MOST_CAMERA_FRAMES)
        return error_usage(error, "expected a frame's number first, as in \"0 zoom=1; 60 zoom=4\"");
    *pose = pose_empty();
    for (;;) {
        word += length + strspn(word + length, BLANKS);
        if ((length = strcspn(word, ";" BLANKS)) == 0)
            break;
        if (!read_assignment(word, length, pose, error))
            return false;
    }
    *text = word + strspn(word, ";" BLANKS);
    return true;
}

bool key_frames_parse(const char *text, KeyFrames *frames, Error *error) {
    *frames = (KeyFrames){.text = text};
    do {
        double frame = 0;
        Pose pose;
        if (!read_key_frame(&text, &frame, &pose, error))
            return error_prefix(error, "key frame %zu", frames->count + 1);
        if (frames->count++ > 0 && (uint64_t)frame <= frames->last_frame)
            return error_usage(error, "key frame %zu: expected a later frame than the one before",
                               frames->count);
        frames->last_frame = (uint64_t)frame;
        for (PosePart part = 0; part < POSE_PARTS; part++)
            frames->gives[part] |= !isnan(pose.parts[part]);
    } while (*text);
    return true;
}

static void add_pose(CameraPath *path, double frame, const Pose *pose) {
    for (PosePart part = 0; part < POSE_PARTS; part++)
        if (!isnan(pose->parts[part]))
            path->keys[part][path->counts[part]++] = (PoseKey){frame, pose->parts[part]};
}

bool camera_path_make(CameraPath *path, const KeyFrames *key_frames, const PoseSweep *const *sweeps,
                      size_t sweep_count, uint64_t frames, Error *error) {
    const size_t room = MAX_OF(key_frames->count, 2);
    *path = (CameraPath){{memory_zeroed(POSE_PARTS * room, sizeof(PoseKey), error)},
                         .frames = MAX_OF(frames, 1)};
    if (!path->keys[0])
        return false;
    for (PosePart part = 1; part < POSE_PARTS; part++)
        path->keys[part] = path->keys[0] + part * room;
    const char *text = key_frames->text;
    for (size_t i = 0; i < key_frames->count; i++) {
        double frame = 0;
        Pose pose;
        if (!read_key_frame(&text, &frame, &pose, error))
            return false;
        add_pose(path, frame, &pose);
    }
    for (size_t i = 0; i < sweep_count; i++) {
        for (PosePart part = 0; part < POSE_PARTS; part++)
            if (!isnan(sweeps[i]->first.parts[part]))
                path->counts[part] = 0;
        add_pose(path, 0, &sweeps[i]->first);
        if (sweeps[i]->has_two && frames > 1)
            add_pose(path, (double)(frames - 1), &sweeps[i]->last);
    }
    return true;
}

void camera_path_free(CameraPath *path) {
    free(path->keys[0]);
}

// The rise in each frame from key `index` to the next.
static double rate_after(const PoseKey *keys, size_t index, bool is_geometric) {
    const PoseKey from = keys[index], to = keys[index + 1];
    return (is_geometric ? portable_log(to.value / from.value) : to.value - from.value) /
           (to.frame - from.frame);
}

// Fritsch and Butland's harmonic mean. Where the film goes on past the keys, they start from rest
// or come to it.
static double rate_at(const CameraPath *path, PosePart part, size_t index) {
    const PoseKey *keys = path->keys[part];
    const bool is_geometric = part == POSE_ZOOM;
    if (index == 0)
        return keys[0].frame > 0 ? 0 : rate_after(keys, 0, is_geometric);
    const double before = rate_after(keys, index - 1, is_geometric);
    if (index + 1 == path->counts[part])
        return keys[index].frame + 1 < (double)path->frames ? 0 : before;
    const double after = rate_after(keys, index, is_geometric);
    const double share = (keys[index + 1].frame - keys[index].frame) /
                         (keys[index + 1].frame - keys[index - 1].frame);
    return before * after > 0 ? 3 / ((1 + share) / before + (2 - share) / after) : 0;
}

static double part_at(const CameraPath *path, PosePart part, double frame) {
    const PoseKey *keys = path->keys[part];
    if (path->counts[part] == 0)
        return NAN;
    size_t low = 0;
    for (size_t high = path->counts[part]; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(keys[middle].frame <= frame ? &low : &high) = middle;
    }
    if (frame <= keys[low].frame || low + 1 == path->counts[part])
        return keys[low].value;
    const double passed = frame - keys[low].frame;
    const double share = passed / (keys[low + 1].frame - keys[low].frame);
    const double even = rate_after(keys, low, part == POSE_ZOOM);
    const double bend = (rate_at(path, part, low) - even) * (1 - share) -
                        (rate_at(path, part, low + 1) - even) * share;
    const double rise = passed * (even + (1 - share) * bend);
    return part == POSE_ZOOM ? keys[low].value * portable_exp(rise) : keys[low].value + rise;
}

Pose camera_path_pose(const CameraPath *path, uint64_t frame) {
    Pose pose;
    for (PosePart part = 0; part < POSE_PARTS; part++)
        pose.parts[part] = part_at(path, part, (double)frame);
    return pose;
}
