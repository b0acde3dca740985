// Parquet: the flat columns of a file, or of a folder of files, as one frame.
#pragma once

#include "formats/read/reader.h"

ReaderProbe parquet_probe;
ReaderOpen parquet_open;
