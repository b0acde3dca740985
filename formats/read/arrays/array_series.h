// A series whose columns are the arrays of a store.
#pragma once

#include "formats/io/source.h"
#include "formats/read/arrays/layout.h"
#include "formats/read/options.h"

// The source stays open, and its window whole, for as long as the store.
typedef ArrayStore *StoreOpen(const Source *source, Error *error);

// Takes over the source, even when it fails. A pipe is read to its end first.
Series *array_series_open(Source *source, ReadOptions options, StoreOpen *open_store,
                          LayoutFinder *find_layout, Error *error) MUST_CHECK;
