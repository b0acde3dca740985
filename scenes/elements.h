// The chemical elements, and the colours and radii with which chemists draw them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { ELEMENT_COUNT = 109 };

// The atomic number for a symbol in any letter case, which may have digits or a charge after it as
// in "O2" and "Na+", or for a text that is that number. 0 for anything else.
unsigned element_of_name(const char *name);

// Whether this is a usual name for a massless site of a molecule, such as the M of TIP4P water.
bool names_virtual_site(const char *name);

// As 0xrrggbb, for an atomic number from 1 to ELEMENT_COUNT.
uint32_t element_color(unsigned number);

typedef enum { RADIUS_COVALENT, RADIUS_VAN_DER_WAALS } ElementRadius;

// In angstroms. An unknown element, which is 0, and one that the sources lack get a usual radius.
double element_radius(unsigned number, ElementRadius kind);
