// The atoms of a PSF file, as CHARMM, NAMD and VMD write it. They have no positions.
#pragma once

#include "formats/io/source.h"
#include "formats/read/columns/column_list.h"

#define PSF_SIGNATURE "PSF"

// Lists the table's columns in `columns`.
Table *psf_read(Source *source, ColumnList *columns, Error *error) MUST_CHECK;
