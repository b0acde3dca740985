// NumPy's .npz: a zip archive of .npy arrays. Stored arrays are never copied, and a compressed one
// is inflated when a column of it is first wanted.
#pragma once

#include "formats/read/reader.h"

ReaderProbe npz_probe;
ReaderOpen npz_open;
