#include "scenes/elements.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "formats/read/text/words.h"

// The colours are Jmol's, but hydrogen is grey so that it shows on white. See docs/notices.txt.
static const struct {
    char symbol[3];
    uint32_t color;
} ELEMENTS[ELEMENT_COUNT] = {
    {"H", 0xd9d9d9},  {"He", 0xd9ffff}, {"Li", 0xcc80ff}, {"Be", 0xc2ff00}, {"B", 0xffb5b5},
    {"C", 0x909090},  {"N", 0x3050f8},  {"O", 0xff0d0d},  {"F", 0x90e050},  {"Ne", 0xb3e3f5},
    {"Na", 0xab5cf2}, {"Mg", 0x8aff00}, {"Al", 0xbfa6a6}, {"Si", 0xf0c8a0}, {"P", 0xff8000},
    {"S", 0xffff30},  {"Cl", 0x1ff01f}, {"Ar", 0x80d1e3}, {"K", 0x8f40d4},  {"Ca", 0x3dff00},
    {"Sc", 0xe6e6e6}, {"Ti", 0xbfc2c7}, {"V", 0xa6a6ab},  {"Cr", 0x8a99c7}, {"Mn", 0x9c7ac7},
    {"Fe", 0xe06633}, {"Co", 0xf090a0}, {"Ni", 0x50d050}, {"Cu", 0xc88033}, {"Zn", 0x7d80b0},
    {"Ga", 0xc28f8f}, {"Ge", 0x668f8f}, {"As", 0xbd80e3}, {"Se", 0xffa100}, {"Br", 0xa62929},
    {"Kr", 0x5cb8d1}, {"Rb", 0x702eb0}, {"Sr", 0x00ff00}, {"Y", 0x94ffff},  {"Zr", 0x94e0e0},
    {"Nb", 0x73c2c9}, {"Mo", 0x54b5b5}, {"Tc", 0x3b9e9e}, {"Ru", 0x248f8f}, {"Rh", 0x0a7d8c},
    {"Pd", 0x006985}, {"Ag", 0xc0c0c0}, {"Cd", 0xffd98f}, {"In", 0xa67573}, {"Sn", 0x668080},
    {"Sb", 0x9e63b5}, {"Te", 0xd47a00}, {"I", 0x940094},  {"Xe", 0x429eb0}, {"Cs", 0x57178f},
    {"Ba", 0x00c900}, {"La", 0x70d4ff}, {"Ce", 0xffffc7}, {"Pr", 0xd9ffc7}, {"Nd", 0xc7ffc7},
    {"Pm", 0xa3ffc7}, {"Sm", 0x8fffc7}, {"Eu", 0x61ffc7}, {"Gd", 0x45ffc7}, {"Tb", 0x30ffc7},
    {"Dy", 0x1fffc7}, {"Ho", 0x00ff9c}, {"Er", 0x00e675}, {"Tm", 0x00d452}, {"Yb", 0x00bf38},
    {"Lu", 0x00ab24}, {"Hf", 0x4dc2ff}, {"Ta", 0x4da6ff}, {"W", 0x2194d6},  {"Re", 0x267dab},
    {"Os", 0x266696}, {"Ir", 0x175487}, {"Pt", 0xd0d0e0}, {"Au", 0xffd123}, {"Hg", 0xb8b8d0},
    {"Tl", 0xa6544d}, {"Pb", 0x575961}, {"Bi", 0x9e4fb5}, {"Po", 0xab5c00}, {"At", 0x754f45},
    {"Rn", 0x428296}, {"Fr", 0x420066}, {"Ra", 0x007d00}, {"Ac", 0x70abfa}, {"Th", 0x00baff},
    {"Pa", 0x00a1ff}, {"U", 0x008fff},  {"Np", 0x0080ff}, {"Pu", 0x006bff}, {"Am", 0x545cf2},
    {"Cm", 0x785ce3}, {"Bk", 0x8a4fe3}, {"Cf", 0xa136d4}, {"Es", 0xb31fd4}, {"Fm", 0xb31fba},
    {"Md", 0xb30da6}, {"No", 0xbd0d87}, {"Lr", 0xc70066}, {"Rf", 0xcc0059}, {"Db", 0xd1004f},
    {"Sg", 0xd90045}, {"Bh", 0xe00038}, {"Hs", 0xe6002e}, {"Mt", 0xeb0026},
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

uint32_t element_color(unsigned number) {
    return ELEMENTS[number - 1].color;
}
