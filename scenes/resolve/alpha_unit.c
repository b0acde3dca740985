#include "scenes/resolve/alpha_unit.h"

#include "scenes/color.h"
#include "scenes/words.h"

// Ink is counted in steps of 1 / INK_UNIT, and smaller alphas would be left too few of them.
#define LEAST_FULL_ALPHA 0x1p-20
#define ROUNDED_ONE 1.001

// The value that should be opaque, if the usual `full` would lose the differences; or else 0.
static double misfit(const LayerStatistics *statistics, double full, bool are_weights) {
    const double largest = statistics->rows.alpha.largest, least = statistics->alphas.least;
    if (largest == 0)
        return least < 0 ? MIN_OF(least, -LEAST_DIVISOR) : 0;
    if (largest < LEAST_FULL_ALPHA)
        return MAX_OF(largest, LEAST_DIVISOR);
    // An opacity may overshoot 1 as colours do, but weights, or all the values, must not be
    // clamped.
    const double most = are_weights ? ROUNDED_ONE : COLOR_COMPONENT_MAX;
    return largest > MAX_OF(full, most) ? largest : 0;
}

AlphaUnit alpha_unit_choose(const ColumnChoice *choice, const LayerStatistics *statistics,
                            Blend blend, const Reporter *reporter) {
    const double least = statistics->alphas.least;
    const char *file = choice->series->name;
    const ColumnLabel name =
        column_label(&choice->series->schema, choice->channels.columns[CHANNEL_ALPHA]);
    const bool was_asked = style_names_alphas(&choice->style);
    const double full = component_full_value(statistics->rows.alpha);
    double extreme = misfit(statistics, full, was_asked && (blend == BLEND_DENSITY || least >= 1));
    if (!was_asked) {
        // An angle or a coefficient, most likely. What fades out may fall a little below 0.
        if (extreme == 0 && least < -statistics->rows.alpha.largest / 2 &&
            4 * statistics->alphas.negatives > statistics->alphas.count)
            extreme = least;
        if (extreme != 0)
            report_notice(reporter, NOTICE_NOTE,
                          "%s: column %s reaches %s, so it is not taken for opacity", file,
                          name.text, number_text(extreme).text);
        return (AlphaUnit){full, extreme != 0};
    }
    // Weights are measured against the largest, which changes nothing that a user sees.
    if (style_has(&choice->style, SETTING_WEIGHT_BY) && statistics->rows.alpha.largest > 0)
        extreme = MAX_OF(statistics->rows.alpha.largest, LEAST_DIVISOR);
    else if (extreme != 0)
        report_notice(
            reporter, NOTICE_NOTE,
            "%s: column %s reaches %s, which is drawn opaque (--alpha-max sets another value)",
            file, name.text, number_text(extreme).text);
    if (extreme >= 0 && least < 0)
        report_notice(reporter, NOTICE_WARNING,
                      "%s: the rows where column %s is negative leave no ink; --alpha-max %s draws "
                      "those instead",
                      file, name.text, number_text(least).text);
    return (AlphaUnit){extreme != 0 ? extreme : full, false};
}
