// Seeded random overlays, and a check of what a back end makes of them.
#pragma once

#include "tests/support/random_frame.h"

// Runs of every length and cover, in some or all rows. Now and then the part is empty.
OverlayPart random_overlay_part(Random *random, const Canvas *canvas);

// Holds a back end's picture of a frame with two overlays in turn, which share their fixed part,
// and then with none, to a plain model's painting on its bare picture.
void assert_paints_overlays(Backend *backend, const RandomFrame *frame, Random *random);
