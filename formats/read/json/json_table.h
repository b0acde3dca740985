// JSON data as a table of one frame: an array of arrays or of records, JSON lines, or GeoJSON
// points.
#pragma once

#include "formats/read/reader.h"

ReaderOpen json_table_open;
