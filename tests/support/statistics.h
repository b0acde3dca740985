// Compares what two passes over a table found.
#pragma once

#include "kernels/core/row_statistics.h"

void assert_same_statistics(const RowStatistics *a, const RowStatistics *b);
