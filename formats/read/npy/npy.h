// NumPy arrays of shape (points, columns) or (frames, points, columns); a structured array has no
// last axis. A mapped file is never copied: its tables convert the rows that they are asked for.
#pragma once

#include "formats/read/reader.h"

ReaderProbe npy_probe;
ReaderOpen npy_open;
