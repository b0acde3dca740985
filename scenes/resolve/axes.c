#include "scenes/resolve/axes.h"

#include "formats/read/text/date.h"

static AxisMeaning meaning_of(const OpenDocument *open, size_t layer, Channel channel,
                              AxisScale scale, double from, double to) {
    const ColumnChoice *choice = layer < open->layer_count ? &open->layers[layer].choice : NULL;
    if (!choice || !columns_have(choice, channel))
        return (AxisMeaning){scale, "", false, from, to};
    const Column *column = &choice->series->schema.columns[choice->channels.columns[channel]];
    return (AxisMeaning){scale, column->name, column->dates != NO_DATES,
                         date_to_seconds(column->dates, from), date_to_seconds(column->dates, to)};
}

AxisMeaning axis_meaning(const ResolvedPicture *picture, const OpenDocument *open, int axis) {
    const View view = picture->shown;
    const AxisScale scale = picture->settings.scales[axis];
    return axis ? meaning_of(open, 0, CHANNEL_Y, scale, view.y0, view.y1)
                : meaning_of(open, 0, CHANNEL_X, scale, view.x0, view.x1);
}

AxisMeaning color_axis_meaning(const ResolvedPicture *picture, const OpenDocument *open,
                               size_t layer) {
    const Style *style = &picture->layers[layer].style;
    const ColorRange *range = &style->color_range;
    return meaning_of(open, layer, CHANNEL_COLOR,
                      style->color_scale == SCALE_LOG ? AXIS_LOG : AXIS_LINEAR, range->stops[0],
                      range->stops[range->count - 1]);
}
