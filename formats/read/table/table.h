// Text tables, as people, programs and spreadsheets save them. A table is a series of one frame.
#pragma once

#include "formats/read/reader.h"

ReaderProbe text_table_probe;
ReaderOpen text_table_open;
