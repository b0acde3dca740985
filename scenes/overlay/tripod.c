#include "scenes/overlay/tripod.h"

#include "scenes/color.h"

// In ems.
#define ARM_LENGTH 2.6
#define ARM_RADIUS 0.075
#define NAME_GAP 0.55
#define EDGE_GAP 0.4
#define WIDEST_NAME 5.0

#define TIP_SCALE 2.0F
#define LEAST_NAMED_SHARE 0.15 // of an arm's length; one that looks shorter is named beside the hub

// Lighter ones stand out on a dark background.
static Color arm_color(const MarkList *list, int axis, int32_t row) {
    static const uint32_t COLORS[2][3] = {{0xc62828, 0x1b7f2a, 0x1f55c8},
                                          {0xff7b72, 0x62d26f, 0x79a8ff}};
    return color_of_hex(COLORS[color_lightness(foreground_at(list->canvas, row)) > 0.5F][axis]);
}

// A long name gives way to the axis's letter.
static const char *arm_name(const MarkList *list, const TripodArm *arms, int axis, int32_t size) {
    static const char *const LETTERS[] = {"x", "y", "z"};
    const char *name = arms[axis].name;
    return name[0] && text_width(list->font, name, size) <= text_ems(size, WIDEST_NAME)
               ? name
               : LETTERS[axis];
}

static void draw_arm(MarkList *list, const TripodArm *arms, int axis, float x, float y,
                     int32_t size) {
    const TripodArm *arm = &arms[axis];
    const double length = text_ems(size, ARM_LENGTH),
                 share = sqrt(arm->right * arm->right + arm->up * arm->up);
    const float tip_x = x + (float)(length * arm->right), tip_y = y - (float)(length * arm->up);
    const float radius = fmaxf((float)(length * ARM_RADIUS / ARM_LENGTH), 0.6F);
    const Color color = arm_color(list, axis, (int32_t)y);
    marks_add_line(list, x, y, tip_x - x, tip_y - y, radius, color);
    marks_add_disc(list, tip_x, tip_y, TIP_SCALE * radius, color);

    const bool is_seen = share >= LEAST_NAMED_SHARE;
    const double right = is_seen ? arm->right / share : -M_SQRT1_2;
    const double up = is_seen ? arm->up / share : -M_SQRT1_2;
    const char *name = arm_name(list, arms, axis, size);
    const double gap = text_ems(size, NAME_GAP), width = text_width(list->font, name, size);
    text_draw(list, name, size,
              (TextPlace){(int32_t)lround((double)tip_x + right * (gap + width / 2)),
                          (int32_t)lround((double)tip_y - up * (gap + size / 2.0) + size / 2.0),
                          ALIGN_MIDDLE, .halo = text_ems(size, 0.1)});
}

void tripod_draw(MarkList *list, const TripodArm arms[3], PixelBox plot, int32_t size) {
    const int32_t reach = text_ems(size, ARM_LENGTH + NAME_GAP + EDGE_GAP);
    int32_t widest = 0;
    for (int axis = 0; axis < 3; axis++)
        widest = MAX_OF(widest, text_width(list->font, arm_name(list, arms, axis, size), size));
    int order[3] = {0, 1, 2}; // from far to near
    for (int step = 0; step < 3; step++) {
        const int first = order[step % 2], second = order[step % 2 + 1];
        if (arms[first].away < arms[second].away) {
            order[step % 2] = second;
            order[step % 2 + 1] = first;
        }
    }
    for (int i = 0; i < 3; i++)
        draw_arm(list, arms, order[i], (float)(plot.left + reach + widest),
                 (float)(plot.bottom - reach - size), size);
}
