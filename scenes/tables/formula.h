// Reads formulas over the columns of a table. An error ends with the text, and a mark under the
// place of the fault. The scope borrows from the text.
#pragma once

#include "scenes/tables/formula_scope.h"

enum { FORMULA_NAME_SIZE = 256 };

// A formula with a value. Where it only names a column, the result is that column.
bool formula_value(FormulaScope *scope, const char *text, Operand *value, Error *error) MUST_CHECK;

// Conditions separated by commas, which must all hold.
bool formula_condition(FormulaScope *scope, const char *text, StepId *result,
                       Error *error) MUST_CHECK;

// Reads the NAME = VALUE at `*at`, in a text that has several with commas between, and moves on to
// the next or the end.
bool formula_definition(FormulaScope *scope, const char *text, const char **at,
                        char name[FORMULA_NAME_SIZE], Operand *value, Error *error) MUST_CHECK;
