#include "scenes/resolve/view.h"

#define FIT_MARGIN 0.03     // of the shorter side
#define LARGEST_MARGIN 0.45 // of a side, however large the discs
// A simulation lets particles stray a little way out of its box before it wraps them.
#define STRAY_SHARE 0.02

static bool is_wide_enough(Interval interval) {
    return interval.high - interval.low >= LEAST_DIVISOR && isfinite(interval.high - interval.low);
}

bool statistics_have_box(const FilmStatistics *statistics) {
    return is_wide_enough(statistics->box[0]) && is_wide_enough(statistics->box[1]);
}

bool view_ignores_box(const OpenDocument *open) {
    return settings_has(&open->settings, SETTING_VIEW) || open->document->is_scene
               ? open->settings.view.kind == VIEW_FIT
               : open->layers[0].series->schema.defaults.fits_view && !open->settings.box;
}

bool view_is_box(const OpenDocument *open, const FilmStatistics *statistics) {
    return !view_ignores_box(open) && document_lacks(open, SETTING_VIEW) &&
           !settings_have_camera(&open->settings) && statistics_have_box(statistics);
}

bool view_loses_circles(View view, const Interval centres[2], double radius) {
    const double ends[2][2] = {{view.x0, view.x1}, {view.y0, view.y1}};
    bool loses = false;
    for (int axis = 0; axis < 2; axis++) {
        const double low = fmin(ends[axis][0], ends[axis][1]),
                     high = fmax(ends[axis][0], ends[axis][1]);
        const double reach = fmax(radius, STRAY_SHARE * (high - low));
        loses |= centres[axis].low < low - reach || centres[axis].high > high + reach;
    }
    return loses;
}

double view_clamp_place(AxisScale scale, double place) {
    const double farthest = scale == AXIS_LINEAR ? DBL_MAX / 4 : scale == AXIS_LOG ? 307 : 1500;
    return fmin(fmax(place, -farthest), farthest);
}

double view_value_at(AxisScale scale, double place) {
    return scale_inverse(scale, view_clamp_place(scale, place));
}

static Interval places_of(AxisScale scale, Interval values, double radius) {
    return (Interval){scale_forward(scale, values.low) - radius,
                      scale_forward(scale, values.high) + radius};
}

// Data units per pixel that leave a margin on both sides; 0 for a single point.
static double units_to_fit(Interval span, double side, double margin) {
    return (view_clamp_place(AXIS_LINEAR, span.high) - view_clamp_place(AXIS_LINEAR, span.low)) /
           (side - 2 * fmin(margin, side * LARGEST_MARGIN));
}

View view_fit(const FilmStatistics *statistics, Size size, Aspect aspect, double largest_pixels) {
    const AxisScale *scales = statistics->scales;
    if (interval_is_empty(statistics->centres[0]))
        return (View){VIEW_CORNERS, view_value_at(scales[0], 0), view_value_at(scales[1], 0),
                      view_value_at(scales[0], 1), view_value_at(scales[1], 1)};
    const double sides[2] = {size.width, size.height};
    const double margin = FIT_MARGIN * fmin(sides[0], sides[1]) + largest_pixels;
    Interval spans[2] = {statistics->discs[0], statistics->discs[1]};
    for (int axis = 0; axis < 2; axis++)
        if (scales[axis] != AXIS_LINEAR)
            spans[axis] =
                places_of(scales[axis], statistics->centres[axis], statistics->largest_radius);
    double units[2] = {units_to_fit(spans[0], sides[0], margin),
                       units_to_fit(spans[1], sides[1], margin)};
    if (aspect == ASPECT_EQUAL) {
        units[0] = units[1] = fmax(units[0], units[1]);
    } else { // radii follow x, so along y they are so many pixels
        spans[1] = places_of(scales[1], statistics->centres[1], 0);
        units[1] =
            units_to_fit(spans[1], sides[1],
                         margin + (units[0] > 0 ? statistics->largest_radius / units[0] : 0));
    }
    double low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const double middle = (view_clamp_place(AXIS_LINEAR, spans[axis].low) +
                               view_clamp_place(AXIS_LINEAR, spans[axis].high)) /
                              2;
        const double wanted = units[axis] > 0 ? units[axis] * sides[axis] / 2 : 0.5;
        // Doubles must still tell its ends apart.
        const double half =
            fmax(wanted, scales[axis] == AXIS_LINEAR ? fmax(fabs(middle) * 0x1p-50, 1e-290) : 1e-9);
        low[axis] = view_value_at(scales[axis], middle - half);
        high[axis] = view_value_at(scales[axis], middle + half);
    }
    return (View){VIEW_CORNERS, low[0], low[1], high[0], high[1]};
}

// A flip says which way the values grow, so it leaves a view alone that already runs that way.
static View flipped_view(const Settings *settings) {
    const View view = settings->view;
    const bool across = settings->flips[0] && view.x0 < view.x1;
    const bool upward = settings->flips[1] && view.y0 < view.y1;
    return (View){view.kind, across ? view.x1 : view.x0, upward ? view.y1 : view.y0,
                  across ? view.x0 : view.x1, upward ? view.y0 : view.y1};
}

View view_place(const Settings *settings, Aspect aspect, const Canvas *canvas, CircleMap *map) {
    const AxisScale *scales = settings->scales;
    View view = flipped_view(settings);
    const double ends[2] = {scale_forward(scales[0], view.x1), scale_forward(scales[1], view.y1)};
    // Under the classic rule the scales are exactly 1, so float32 inputs pass through unchanged.
    const double extents[2] = {canvas->width / (double)canvas->pixel_count,
                               canvas->height / (double)canvas->pixel_count};
    double spans[2];
    for (int i = 0; i < 2; i++) {
        map->origin[i] = scale_forward(scales[i], i ? view.y0 : view.x0);
        spans[i] = ends[i] - map->origin[i];
        map->scale[i] = extents[i] / spans[i];
        map->offset[i] = 0;
    }
    const int axis = fabs(map->scale[1]) > fabs(map->scale[0]); // the one to widen
    const double scale = copysign(map->scale[!axis], spans[axis]);
    if (aspect == ASPECT_EQUAL && scale != map->scale[axis]) {
        map->scale[axis] = scale;
        map->offset[axis] = (extents[axis] - spans[axis] * scale) / 2;
        double *low = axis ? &view.y0 : &view.x0;
        double *high = axis ? &view.y1 : &view.x1;
        *low = view_value_at(scales[axis], map->origin[axis] - map->offset[axis] / scale);
        *high = view_value_at(scales[axis], ends[axis] + map->offset[axis] / scale);
    }
    return view;
}
