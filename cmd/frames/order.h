// Undoes what a shell's glob does to numbered files: dump0 dump100000 dump20000.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Sorts names that are in alphabetical order and differ only by a number by that number, and says
// whether any moved. Every other order is taken to be meant.
bool order_by_number(const char **names, size_t count);
