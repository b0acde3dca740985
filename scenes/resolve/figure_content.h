// What a figure's axes, legend and captions say, from the picture that they explain.
#pragma once

#include "scenes/overlay/tick_values.h"
#include "scenes/overlay/tripod.h"
#include "scenes/resolve/picture.h"

// Whether anything is drawn besides circles.
bool picture_has_figure(const ResolvedPicture *picture, const OpenDocument *open);

// For a picture that is resolved as if its plot filled it. Chooses the plot, places the picture in
// it, and makes its figure. A view that follows the data is fitted again, with `margin` in pixels.
bool picture_add_figure(ResolvedPicture *picture, const OpenDocument *open,
                        const FilmStatistics *statistics, double margin, const Reporter *reporter,
                        Error *error) MUST_CHECK;

// What the picture's axes are at its frame. The arms borrow their names from the document.
void picture_describe_ticks(const ResolvedPicture *picture, const OpenDocument *open,
                            TickAxis axes[2]);
void picture_describe_tripod(const ResolvedPicture *picture, const OpenDocument *open,
                             TripodArm arms[3]);
