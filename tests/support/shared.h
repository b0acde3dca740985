// Outside data that is no part of the repository: reference pictures and public data sets.
//
// It lies in $CIRCLER_SHARED, or else in ../shared. Where that is absent these skip the test,
// saying so, or fail it where $CIRCLER_REQUIRE_SHARED is set.
#pragma once

#include "tests/support/testing.h"

// shared_path("reference/rgb-f0.png") is that file's absolute path.
const char *shared_path(const char *relative);

// In a scratch folder, shared_unpack("reference/snow.par.xz") leaves and returns "snow.par".
const char *shared_unpack(const char *relative);
