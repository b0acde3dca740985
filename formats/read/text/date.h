// Reads ISO 8601 dates and times, and converts between the units of dates.
#pragma once

#include "formats/io/bytes.h"
#include "kernels/core/calendar.h"

// The whole text must be a date, a time of day, or both with a T or a space between. A time may end
// with its zone, and is in UTC otherwise.
bool date_parse(Bytes text, double *seconds);

// The unit that NumPy writes as "ms", say. NO_DATES for any other text.
DateUnit date_unit_named(Bytes name);

// A unit lasts `seconds` / `parts` seconds, which are both whole. Years and months have their mean.
typedef struct {
    double seconds, parts;
} UnitLength;
UnitLength date_unit_length(DateUnit unit);

// Both leave the number as it is for NO_DATES.
double date_to_seconds(DateUnit unit, double count);
double date_from_seconds(DateUnit unit, double seconds);
