#include "scenes/resolve/scale_settings.h"

#include "scenes/words.h"

// The poles are infinitely far. Web maps end here instead, which makes the world a square.
#define EDGE_OF_WORLD_MAP 85.0511287798066

const char *scale_limit_text(AxisScale scale) {
    return scale == AXIS_LOG ? "of 0 or less, which a log scale cannot place"
                             : "at or past a pole, which a Mercator scale cannot place";
}

static bool check_ends(AxisScale scale, char axis, double *from, double *to, Error *error) {
    double *const ends[] = {from, to};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (scale == AXIS_MERCATOR && fabs(*ends[i]) == 90)
            *ends[i] = copysign(EDGE_OF_WORLD_MAP, *ends[i]);
        if (!scale_can_place(scale, *ends[i]))
            return error_usage(error, "--view reaches %c = %s, a value %s; it is in data units",
                               axis, number_text(*ends[i]).text, scale_limit_text(scale));
    }
    return scale_forward(scale, *from) != scale_forward(scale, *to) ||
           error_usage(error, "--view has no extent along %c on this scale", axis);
}

bool scale_settings_apply(Settings *settings, Error *error) {
    const AxisScale *scales = settings->scales;
    View *view = &settings->view;
    if (scales[0] == AXIS_LINEAR && scales[1] == AXIS_LINEAR)
        return true;
    const bool has_log = scales[0] == AXIS_LOG || scales[1] == AXIS_LOG;
    if ((!settings_has(settings, SETTING_ASPECT) &&
         !settings_parse(settings, SETTING_ASPECT, has_log ? "stretch" : "equal", error)) ||
        (!settings_has(settings, SETTING_VIEW) &&
         !settings_parse(settings, SETTING_VIEW, "fit", error)))
        return false;
    if (view->kind == VIEW_BOX)
        return error_usage(error, "--view box needs linear scales; give fit, or the corners");
    return view->kind == VIEW_FIT || (check_ends(scales[0], 'x', &view->x0, &view->x1, error) &&
                                      check_ends(scales[1], 'y', &view->y0, &view->y1, error));
}
