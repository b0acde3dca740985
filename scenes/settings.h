// What a picture should look like, as the command line and scene files both say it.
//
// A zeroed Settings or Style gives nothing. Both are plain values, which may be copied and need no
// release, but they borrow the text that they were set from: it must outlive them.
#pragma once

#include <stddef.h>

#include "kernels/core/row_order.h"
#include "kernels/core/row_statistics.h"
#include "scenes/camera_path.h"
#include "scenes/colormap.h"

enum { MAX_RANGE_STOPS = 65, MAX_CAPTION_BYTES = 1000 };

#define LEAST_DIVISOR 1e-300 // dividing by it leaves room in a double

typedef enum {
    SETTING_SIZE,
    SETTING_VIEW,
    SETTING_ASPECT,
    SETTING_X_SCALE,
    SETTING_Y_SCALE,
    SETTING_FLIP_X,
    SETTING_FLIP_Y,
    SETTING_BACKGROUND,
    SETTING_EDGES,
    SETTING_BLEND,
    SETTING_INK_RANGE,
    SETTING_SEED,
    SETTING_FIGURE,
    SETTING_AXES,
    SETTING_LEGEND,
    SETTING_TITLE,
    SETTING_X_LABEL,
    SETTING_Y_LABEL,
    SETTING_LEGEND_TITLE,
    SETTING_FONT_SIZE,
    SETTING_CAMERA,
    SETTING_UP,
    SETTING_CENTER,
    SETTING_ZOOM,
    SETTING_PERSPECTIVE,
    SETTING_SPIN,
    SETTING_CAMERA_PATH,
    SETTING_LENGTH,
    SETTING_SPHERES,
    SETTING_OCCLUSION,
    SETTING_OCCLUSION_RADIUS,
    SETTING_FOG,
    SETTING_FOG_RANGE,
    SETTING_BOX,
    SETTING_WRAP,
    SETTING_REPLICATE,
    // The rest make up a Style, and may differ from layer to layer.
    SETTING_X,
    SETTING_Y,
    SETTING_Z,
    SETTING_DEFINE,
    SETTING_WHERE,
    SETTING_RADIUS,
    SETTING_RADIUS_BY,
    SETTING_RADII,
    SETTING_RADIUS_SCALE,
    SETTING_RADIUS_RANGE,
    SETTING_RADIUS_DOMAIN,
    SETTING_MIN_RADIUS,
    SETTING_COLOR,
    SETTING_COLOR_BY,
    SETTING_COLORMAP,
    SETTING_COLOR_RANGE,
    SETTING_COLOR_SCALE,
    SETTING_CATEGORIES,
    SETTING_RGB_MAX,
    SETTING_ALPHA,
    SETTING_ALPHA_BY,
    SETTING_ALPHA_MAX,
    SETTING_WEIGHT_BY,
    SETTING_SHADING,
    SETTING_STROKE,
    SETTING_ORDER,
    SETTING_FRAME_BY,
    SETTING_LABEL_BY,
    SETTING_COUNT,
    SETTING_FIRST_OF_STYLE = SETTING_X,
} SettingId;

typedef enum { ASPECT_EQUAL, ASPECT_STRETCH } Aspect;
typedef enum { UP_X, UP_Y, UP_Z } UpAxis;
typedef enum { SCALE_LINEAR, SCALE_LOG, SCALE_EQUALIZE, SCALE_CATEGORY } ColorScale;

typedef struct {
    uint32_t width, height;
} Size;

// The corners of the last two are found from the data.
typedef enum { VIEW_CORNERS, VIEW_FIT, VIEW_BOX } ViewKind;

// The bottom-left and the top-right corner, in data units.
typedef struct {
    ViewKind kind;
    double x0, y0, x1, y1;
} View;

typedef struct {
    Color top, bottom;
} Background;

typedef struct {
    double value;
    bool in_pixels;
} Length;

typedef struct {
    Length width;
    bool has_color;
    Color color;
} StrokeStyle;

// The values that take evenly spaced colours of a map, from its first colour to its last.
typedef struct {
    size_t count;
    double stops[MAX_RANGE_STOPS];
    bool is_percentile[2]; // of a range with two stops, until it is resolved
} ColorRange;

typedef struct {
    OrderKind kind;
    const char *column; // for ORDER_RISING and ORDER_FALLING
} Order;

// Columns are named as the user wrote them: by name, by number or as a formula.
typedef struct {
    const char *given[SETTING_COUNT]; // the text that each was set from, or NULL
    const char *x, *y, *z;
    const char *define, *where; // each may be a list with commas
    Length radius;
    const char *radius_by;
    const char *radii; // NAME=RADIUS, with commas between
    double radius_scale;
    Interval radius_range;  // in pixels
    Interval radius_domain; // the column's values at the ends of radius_range
    double min_radius;      // in pixels
    Color color;
    const char *color_by;
    Colormap colormap;
    ColorRange color_range;
    ColorScale color_scale;
    const char *categories; // separated by commas; a backslash keeps the next character as it is
    double rgb_max;
    double alpha;
    const char *alpha_by;
    double alpha_max;
    const char *weight_by;
    Shading shading;
    StrokeStyle stroke;
    Order order;
    const char *frame_by;
    const char *label_by;
} Style;

typedef struct {
    Size size;
    View view;
    Aspect aspect;
    AxisScale scales[2]; // along x and y
    bool flips[2];
    Background background;
    Edges edges;
    Blend blend;
    Interval ink_range; // for `mean`
    uint32_t seed;
    bool figure, axes, legend; // the last two follow the first, unless they are given
    const char *title, *x_label, *y_label, *legend_title;
    double font_size; // in pixels
    PoseSweep camera, center, zoom;
    UpAxis up;
    double perspective, spin; // in degrees
    KeyFrames camera_path;
    uint32_t length; // in frames
    bool spheres;
    double occlusion, fog;
    Length occlusion_radius;
    Interval fog_range; // depths behind the centre, in data units
    bool box, wrap;
    uint32_t replicate[3]; // 0 where it is not given
    Style style;           // for every layer; its `given` also covers the members above
} Settings;

typedef struct {
    const char *key;      // in a scene file
    const char *option;   // on the command line, without its dashes
    const char *argument; // the forms of its value, for help: choices are separated by |.
                          // NULL for a switch, whose text is "true" or "false"
    const char *help;     // one short line
} SettingInfo;

const SettingInfo *setting_info(SettingId id);
// What completes "expected ..." where its value is wrong.
const char *setting_expected(SettingId id);
// SETTING_COUNT where there is no such scene-file key.
SettingId setting_of_key(const char *key);

// The word for one value of a setting that has choices, or "" past the last.
typedef struct {
    char text[16];
} ChoiceText;
ChoiceText setting_choice(SettingId id, unsigned value);

static inline bool style_has(const Style *style, SettingId id) {
    return style->given[id] != NULL;
}

static inline bool range_has_percentiles(const ColorRange *range) {
    return range->is_percentile[0] || range->is_percentile[1];
}

// Whether a setting is given, in a form that does not depend on the data.
static inline bool style_fixes(const Style *style, SettingId id) {
    return style_has(style, id) &&
           !(id == SETTING_COLOR_RANGE && range_has_percentiles(&style->color_range));
}

// A column of weights takes the place of a column of alphas.
static inline SettingId style_alpha_setting(const Style *style) {
    return style_has(style, SETTING_WEIGHT_BY) ? SETTING_WEIGHT_BY : SETTING_ALPHA_BY;
}

static inline bool style_names_alphas(const Style *style) {
    return style_has(style, style_alpha_setting(style));
}

static inline bool settings_has(const Settings *settings, SettingId id) {
    return style_has(&settings->style, id);
}

// Whether the picture has three dimensions. A centre and a zoom serve flat pictures too.
static inline bool settings_have_camera(const Settings *settings) {
    return settings_has(settings, SETTING_CAMERA) || settings_has(settings, SETTING_UP) ||
           settings_has(settings, SETTING_SPIN) || settings->perspective > 0 ||
           settings->camera_path.gives[POSE_AZIMUTH] || settings->spheres;
}

// Sets one value from its text. A list is separated by commas, and a colour in a list of colours
// may be numbers in brackets: "navy,(1,0.5,0)". The error says what was expected and what was
// found, as a usage error; the caller adds the option or the path. Use only the `style` of a
// scratch Settings to read a layer.
bool settings_parse(Settings *settings, SettingId id, const char *text, Error *error) MUST_CHECK;

// Lays what `over` gives on top of `base`. color and color_by displace each other, and so do
// radius and radius_by, and alpha_by and weight_by.
void style_overlay(Style *base, const Style *over);
void settings_overlay(Settings *base, const Settings *over);
