#include "scenes/elements.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "formats/read/text/words.h"

#define UNKNOWN_COVALENT_RADIUS 1.5
#define UNKNOWN_VAN_DER_WAALS_RADIUS 2.0

// The colours are Jmol's, but hydrogen is grey so that it shows on white. docs/notices.txt has the
// sources of these and of the radii.
static const struct {
    char symbol[3];
    uint32_t color;
    uint16_t covalent, van_der_waals; // in picometres; 0 where unknown
} ELEMENTS[ELEMENT_COUNT] = {
    {"H", 0xd9d9d9, 31, 120},   {"He", 0xd9ffff, 28, 140},  {"Li", 0xcc80ff, 128, 182},
    {"Be", 0xc2ff00, 96, 0},    {"B", 0xffb5b5, 84, 0},     {"C", 0x909090, 76, 170},
    {"N", 0x3050f8, 71, 155},   {"O", 0xff0d0d, 66, 152},   {"F", 0x90e050, 57, 147},
    {"Ne", 0xb3e3f5, 58, 154},  {"Na", 0xab5cf2, 166, 227}, {"Mg", 0x8aff00, 141, 173},
    {"Al", 0xbfa6a6, 121, 0},   {"Si", 0xf0c8a0, 111, 210}, {"P", 0xff8000, 107, 180},
    {"S", 0xffff30, 105, 180},  {"Cl", 0x1ff01f, 102, 175}, {"Ar", 0x80d1e3, 106, 188},
    {"K", 0x8f40d4, 203, 275},  {"Ca", 0x3dff00, 176, 0},   {"Sc", 0xe6e6e6, 170, 0},
    {"Ti", 0xbfc2c7, 160, 0},   {"V", 0xa6a6ab, 153, 0},    {"Cr", 0x8a99c7, 139, 0},
    {"Mn", 0x9c7ac7, 139, 0},   {"Fe", 0xe06633, 132, 0},   {"Co", 0xf090a0, 126, 0},
    {"Ni", 0x50d050, 124, 163}, {"Cu", 0xc88033, 132, 140}, {"Zn", 0x7d80b0, 122, 139},
    {"Ga", 0xc28f8f, 122, 187}, {"Ge", 0x668f8f, 120, 0},   {"As", 0xbd80e3, 119, 185},
    {"Se", 0xffa100, 120, 190}, {"Br", 0xa62929, 120, 185}, {"Kr", 0x5cb8d1, 116, 202},
    {"Rb", 0x702eb0, 220, 0},   {"Sr", 0x00ff00, 195, 0},   {"Y", 0x94ffff, 190, 0},
    {"Zr", 0x94e0e0, 175, 0},   {"Nb", 0x73c2c9, 164, 0},   {"Mo", 0x54b5b5, 154, 0},
    {"Tc", 0x3b9e9e, 147, 0},   {"Ru", 0x248f8f, 146, 0},   {"Rh", 0x0a7d8c, 142, 0},
    {"Pd", 0x006985, 139, 163}, {"Ag", 0xc0c0c0, 145, 172}, {"Cd", 0xffd98f, 144, 158},
    {"In", 0xa67573, 142, 193}, {"Sn", 0x668080, 139, 217}, {"Sb", 0x9e63b5, 139, 0},
    {"Te", 0xd47a00, 138, 206}, {"I", 0x940094, 139, 198},  {"Xe", 0x429eb0, 140, 216},
    {"Cs", 0x57178f, 244, 0},   {"Ba", 0x00c900, 215, 0},   {"La", 0x70d4ff, 207, 0},
    {"Ce", 0xffffc7, 204, 0},   {"Pr", 0xd9ffc7, 203, 0},   {"Nd", 0xc7ffc7, 201, 0},
    {"Pm", 0xa3ffc7, 199, 0},   {"Sm", 0x8fffc7, 198, 0},   {"Eu", 0x61ffc7, 198, 0},
    {"Gd", 0x45ffc7, 196, 0},   {"Tb", 0x30ffc7, 194, 0},   {"Dy", 0x1fffc7, 192, 0},
    {"Ho", 0x00ff9c, 192, 0},   {"Er", 0x00e675, 189, 0},   {"Tm", 0x00d452, 190, 0},
    {"Yb", 0x00bf38, 187, 0},   {"Lu", 0x00ab24, 187, 0},   {"Hf", 0x4dc2ff, 175, 0},
    {"Ta", 0x4da6ff, 170, 0},   {"W", 0x2194d6, 162, 0},    {"Re", 0x267dab, 151, 0},
    {"Os", 0x266696, 144, 0},   {"Ir", 0x175487, 141, 0},   {"Pt", 0xd0d0e0, 136, 175},
    {"Au", 0xffd123, 136, 166}, {"Hg", 0xb8b8d0, 132, 155}, {"Tl", 0xa6544d, 145, 196},
    {"Pb", 0x575961, 146, 202}, {"Bi", 0x9e4fb5, 148, 0},   {"Po", 0xab5c00, 140, 0},
    {"At", 0x754f45, 150, 0},   {"Rn", 0x428296, 150, 0},   {"Fr", 0x420066, 260, 0},
    {"Ra", 0x007d00, 221, 0},   {"Ac", 0x70abfa, 215, 0},   {"Th", 0x00baff, 206, 0},
    {"Pa", 0x00a1ff, 200, 0},   {"U", 0x008fff, 196, 186},  {"Np", 0x0080ff, 190, 0},
    {"Pu", 0x006bff, 187, 0},   {"Am", 0x545cf2, 180, 0},   {"Cm", 0x785ce3, 169, 0},
    {"Bk", 0x8a4fe3, 0, 0},     {"Cf", 0xa136d4, 0, 0},     {"Es", 0xb31fd4, 0, 0},
    {"Fm", 0xb31fba, 0, 0},     {"Md", 0xb30da6, 0, 0},     {"No", 0xbd0d87, 0, 0},
    {"Lr", 0xc70066, 0, 0},     {"Rf", 0xcc0059, 0, 0},     {"Db", 0xd1004f, 0, 0},
    {"Sg", 0xd90045, 0, 0},     {"Bh", 0xe00038, 0, 0},     {"Hs", 0xe6002e, 0, 0},
    {"Mt", 0xeb0026, 0, 0},
};

unsigned element_of_name(const char *name) {
    uint64_t number = 0;
    if (word_to_count(bytes_of(name), &number))
        return number <= ELEMENT_COUNT ? (unsigned)number : 0;
    size_t letters = 0;
    while (isalpha((unsigned char)name[letters]))
        letters++;
    for (unsigned i = 0; i < ELEMENT_COUNT; i++)
        if (strlen(ELEMENTS[i].symbol) == letters &&
            strncasecmp(name, ELEMENTS[i].symbol, letters) == 0)
            return i + 1;
    return 0;
}

bool names_virtual_site(const char *name) {
    return word_is_among(bytes_of(name), "M MW X EP LP");
}

uint32_t element_color(unsigned number) {
    return ELEMENTS[number - 1].color;
}

double element_radius(unsigned number, ElementRadius kind) {
    const double covalent = number > 0 ? ELEMENTS[number - 1].covalent / 100.0 : 0;
    const double van_der_waals = number > 0 ? ELEMENTS[number - 1].van_der_waals / 100.0 : 0;
    if (kind == RADIUS_COVALENT)
        return covalent > 0 ? covalent : UNKNOWN_COVALENT_RADIUS;
    return van_der_waals > 0 ? van_der_waals : fmax(covalent, UNKNOWN_VAN_DER_WAALS_RADIUS);
}
