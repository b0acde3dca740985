// Notes and warnings about a picture that is valid, but unlikely to be the one that was meant.
#pragma once

#include "scenes/resolve/picture.h"

// Judges by the loaded tables. Each notice names the option that mends its cause.
bool picture_advise(const ResolvedPicture *picture, const OpenDocument *open,
                    const FilmStatistics *statistics, const Reporter *reporter,
                    Error *error) MUST_CHECK;
