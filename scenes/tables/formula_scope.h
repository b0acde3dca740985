// What the names, operators and functions of a formula mean: in a generator, or over the columns of
// a table. formula.c reads the text and calls these, and they add steps to the program.
#pragma once

#include "formats/io/bytes.h"
#include "formats/read/series.h"
#include "scenes/tables/program.h"

// A column and a quoted text get steps only once it is known how they are used.
typedef enum { OPERAND_STEP, OPERAND_COLUMN, OPERAND_TEXT } OperandKind;

#define DATED_ALWAYS (NO_COLUMN - 1)

typedef struct {
    OperandKind kind;
    StepId step;
    size_t column; // of the source
    Bytes text;
    // It is a date in seconds if this column of the source holds dates, which for text only the
    // rows can tell. NO_COLUMN for never, or DATED_ALWAYS.
    size_t dated_by;
    double literal; // its value where it only adds and subtracts written numbers; otherwise NaN
} Operand;

// What stands for a cell in a table where its column holds text.
typedef enum {
    LABEL_AS_VALUE,  // the number or the date that it spells; most labels must spell one
    LABEL_AS_NUMBER, // the same, but a column of dates is refused
    LABEL_AS_DATE,   // most labels must be dates
    // For == and !=. A label that cannot be equal becomes UNMATCHED_LABEL.
    LABEL_AGAINST_VALUE,
    LABEL_AGAINST_NUMBER,
    LABEL_AGAINST_TEXT,   // `value` where it is `text`, or the same date
    LABEL_AGAINST_COLUMN, // a number that is the same for the same label in column `other`
} LabelUse;

#define UNMATCHED_LABEL (-DBL_MAX)

typedef struct {
    size_t column;
    LabelUse use;
    Bytes text;
    double value;
    size_t other;
} FormulaInput;

// For a generator, set `program` and zero the rest.
typedef struct {
    Program *program;
    const Schema *source;
    const Schema *names;    // the source's columns, then those defined so far
    const Operand *meaning; // of each of those
    FormulaInput inputs[PROGRAM_MAX_INPUTS];
    size_t input_count, random_calls;
} FormulaScope;

static inline Operand operand_of_step(StepId step) {
    return (Operand){OPERAND_STEP, step, NO_COLUMN, {"", 0}, NO_COLUMN, (double)NAN};
}

static inline Operand operand_of_column(size_t column) {
    return (Operand){OPERAND_COLUMN, 0, column, {"", 0}, NO_COLUMN, (double)NAN};
}

bool scope_constant(FormulaScope *scope, double value, Operand *result, Error *error) MUST_CHECK;

bool scope_look_up(FormulaScope *scope, const char *name, Operand *result, Error *error) MUST_CHECK;
// Whether scope_look_up() knows the name.
bool scope_has_name(const FormulaScope *scope, const char *name);

// The longest name of a column that `text` starts with, if it has more than `least` bytes.
const char *scope_name_starting(const FormulaScope *scope, const char *text, size_t least);

// Makes it an OPERAND_STEP.
bool scope_to_number(FormulaScope *scope, Operand *operand, Error *error) MUST_CHECK;

// Applies an operation to `count` operands, and leaves the result in the first. OP_DRAW and
// OP_NORMAL take none. On failure `culprit` is the operand at fault.
bool scope_apply(FormulaScope *scope, Operation operation, Operand *operands, size_t count,
                 size_t *culprit, Error *error) MUST_CHECK;
