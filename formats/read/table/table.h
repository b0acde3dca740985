// Text tables, as people, programs and spreadsheets save them. A table is a series of one frame.
#pragma once

#include "formats/read/reader.h"

Series *text_table_open(Source *source, ReadOptions context, Error *error) MUST_CHECK;
