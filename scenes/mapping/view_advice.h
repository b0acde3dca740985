// Notes and warnings about a view that shows the data badly, with the option that mends it.
#pragma once

#include "scenes/mapping/shot.h"

void advise_on_view(const Shot *shot, const Survey *survey, const Reporter *reporter);
