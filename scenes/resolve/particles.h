// What the settings for particles add to a layer: its periodic images, radii by category, and the
// colours and radii that --spheres gives unasked.
#pragma once

#include "scenes/resolve/open_document.h"

// Call this before the layer's formulas are added, so that they see the moved particles.
bool particles_wrap_layer(const OpenDocument *open, OpenLayer *layer, Error *error) MUST_CHECK;

// Whether the first frame's rows must settle a default, once the columns are chosen.
bool particles_lack_defaults(const OpenDocument *open, const OpenLayer *layer);

// From the layer's loaded table, which may be absent.
bool particles_judge(const OpenDocument *open, const OpenLayer *layer, ParticleGuesses *guesses,
                     Error *error) MUST_CHECK;

bool particles_apply(OpenLayer *layer, const ParticleGuesses *guesses, Error *error) MUST_CHECK;
