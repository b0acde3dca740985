// What a scale that is not linear changes in the settings.
#pragma once

#include "scenes/settings.h"

// The view is then fitted unless it is given, and must lie where the scale has places. Unless
// --aspect is given, a log scale is stretched and a map keeps its shape.
bool scale_settings_apply(Settings *settings, Error *error) MUST_CHECK;

// Completes "a value ...": the values that a scale has no place for.
const char *scale_limit_text(AxisScale scale);
