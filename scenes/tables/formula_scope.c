#include "scenes/tables/formula_scope.h"

#include <strings.h>

#include "formats/read/text/date.h"
#include "formats/read/text/words.h"
#include "scenes/tables/columns.h"
#include "scenes/words.h"

// The names that every formula may use, unless a column or an assignment has taken them.
typedef enum { I, N, COLUMN, ROW, FRAME, FRAMES, TIME, PI, TAU, BUILTIN_NAME_COUNT } BuiltinName;
static const char *const BUILTIN_NAMES[BUILTIN_NAME_COUNT] = {
    "i", "n", "column", "row", "frame", "frames", "time", "pi", "tau"};

static bool emit(FormulaScope *scope, Operation operation, StepId a, StepId b, StepId c,
                 StepId *result, Error *error) {
    const Step step = {.operation = operation, .inputs = {a, b, c}};
    return program_append(scope->program, step, result, error);
}

static bool emit_constant(FormulaScope *scope, double value, StepId *result, Error *error) {
    const Step step = {.operation = OP_CONSTANT, .constant = value};
    return program_append(scope->program, step, result, error);
}

// Combines `*step` with a constant.
static bool emit_with(FormulaScope *scope, StepId *step, Operation operation, double value,
                      Error *error) {
    StepId right = 0;
    return emit_constant(scope, value, &right, error) &&
           emit(scope, operation, *step, right, 0, step, error);
}

bool scope_constant(FormulaScope *scope, double value, Operand *result, Error *error) {
    *result = operand_of_step(0);
    result->literal = value;
    return emit_constant(scope, value, &result->step, error);
}

static bool emit_builtin(FormulaScope *scope, BuiltinName builtin, StepId *result, Error *error) {
    const ProgramSetup *setup = &scope->program->setup;
    const double columns = (double)setup->grid_columns;
    if ((builtin == COLUMN || builtin == ROW) && setup->grid_columns == 0)
        return error_set(error, "\"%s\" needs a \"grid\" in place of the \"count\"",
                         BUILTIN_NAMES[builtin]);
    if (setup->frames == 0 &&
        (builtin == FRAMES || (!scope->source && (builtin == FRAME || builtin == TIME))))
        return error_set(error, "\"%s\" needs the scene's length: add \"frames\"",
                         BUILTIN_NAMES[builtin]);
    if (scope->source && (builtin == N || builtin == TIME))
        return emit(scope, builtin == N ? OP_ROW_COUNT : OP_TIME, 0, 0, 0, result, error);
    switch (builtin) {
    case I:
    case FRAME:
        return emit(scope, builtin == I ? OP_INDEX : OP_FRAME, 0, 0, 0, result, error);
    case N:
    case FRAMES:
        return emit_constant(scope, (double)(builtin == N ? setup->count : setup->frames), result,
                             error);
    case COLUMN:
    case ROW:
        return emit(scope, OP_INDEX, 0, 0, 0, result, error) &&
               emit_with(scope, result, builtin == ROW ? OP_DIVIDE : OP_MODULO, columns, error) &&
               (builtin == COLUMN || emit(scope, OP_FLOOR, *result, 0, 0, result, error));
    case TIME:
        return emit(scope, OP_FRAME, 0, 0, 0, result, error) &&
               emit_with(scope, result, OP_DIVIDE, setup->fps, error);
    default:
        return emit_constant(scope, builtin == PI ? M_PI : 2 * M_PI, result, error);
    }
}

// A table has no grid.
static bool offers_builtin(const FormulaScope *scope, BuiltinName builtin) {
    return !scope->source || (builtin != COLUMN && builtin != ROW);
}

static BuiltinName builtin_named(const FormulaScope *scope, const char *name) {
    BuiltinName builtin = 0;
    while (builtin < BUILTIN_NAME_COUNT &&
           !(offers_builtin(scope, builtin) && strcmp(name, BUILTIN_NAMES[builtin]) == 0))
        builtin++;
    return builtin;
}

// Letter case is ignored only where no name is spelled exactly so, and so `pi` is not a column PI.
static size_t find_column(const FormulaScope *scope, const char *name) {
    const size_t column = column_called(scope->names, name);
    const bool is_inexact =
        column != NO_COLUMN && strcmp(scope->names->columns[column].name, name) != 0;
    return is_inexact && builtin_named(scope, name) < BUILTIN_NAME_COUNT ? NO_COLUMN : column;
}

bool scope_has_name(const FormulaScope *scope, const char *name) {
    return builtin_named(scope, name) < BUILTIN_NAME_COUNT ||
           (scope->source ? find_column(scope, name) != NO_COLUMN
                          : program_variable(scope->program, name) != NULL);
}

const char *scope_name_starting(const FormulaScope *scope, const char *text, size_t least) {
    const char *longest = NULL;
    for (size_t i = 0; scope->source && i < scope->names->column_count; i++) {
        const char *name = scope->names->columns[i].name;
        if (strlen(name) > (longest ? strlen(longest) : least) &&
            strncasecmp(name, text, strlen(name)) == 0)
            longest = name;
    }
    return longest;
}

static bool refuse_name(const FormulaScope *scope, const char *name, Error *error) {
    const Program *program = scope->program;
    Nearest nearest = {.word = name};
    for (size_t i = 0; scope->source && i < scope->names->column_count; i++)
        nearest_offer(&nearest, scope->names->columns[i].name);
    for (size_t i = 0; !scope->source && i < program->variable_count; i++)
        nearest_offer(&nearest, program->variables[i].name);
    for (BuiltinName builtin = 0; builtin < BUILTIN_NAME_COUNT; builtin++)
        if (offers_builtin(scope, builtin))
            nearest_offer(&nearest, BUILTIN_NAMES[builtin]);
    if (!scope->source && nearest.best)
        return error_set(error, "unknown name \"%s\"; did you mean \"%s\"?", name, nearest.best);
    if (!scope->source)
        return error_set(error, "unknown name \"%s\"; assign it in an earlier formula", name);
    error_format(error, false, "there is no column \"%.80s\"", name);
    if (nearest.best)
        error_append(error, " (did you mean \"%.80s\"?)", nearest.best);
    return error_list_columns(error, scope->names);
}

bool scope_look_up(FormulaScope *scope, const char *name, Operand *result, Error *error) {
    const size_t column = scope->source ? find_column(scope, name) : NO_COLUMN;
    const Variable *variable = scope->source ? NULL : program_variable(scope->program, name);
    *result = column != NO_COLUMN ? scope->meaning[column]
                                  : operand_of_step(variable ? variable->step : 0);
    if (column != NO_COLUMN || variable)
        return true;
    const BuiltinName builtin = builtin_named(scope, name);
    return builtin < BUILTIN_NAME_COUNT ? emit_builtin(scope, builtin, &result->step, error)
                                        : refuse_name(scope, name, error);
}

static bool inputs_are_equal(const FormulaInput *a, const FormulaInput *b) {
    return a->column == b->column && a->use == b->use && a->other == b->other &&
           a->text.size == b->text.size &&
           (a->text.size == 0 || memcmp(a->text.data, b->text.data, a->text.size) == 0);
}

static bool emit_seconds(FormulaScope *scope, DateUnit unit, StepId *step, Error *error) {
    const UnitLength length = date_unit_length(unit);
    if (unit == DATE_YEARS || unit == DATE_MONTHS)
        return (unit == DATE_MONTHS || emit_with(scope, step, OP_MULTIPLY, 12, error)) &&
               emit(scope, OP_MONTHS_TO_SECONDS, *step, 0, 0, step, error);
    return (length.seconds == 1 || emit_with(scope, step, OP_MULTIPLY, length.seconds, error)) &&
           (length.parts == 1 || emit_with(scope, step, OP_DIVIDE, length.parts, error));
}

static bool read_column(FormulaScope *scope, Operand *operand, FormulaInput input, Error *error) {
    input.column = operand->column;
    size_t item = 0;
    while (item < scope->input_count && !inputs_are_equal(&scope->inputs[item], &input))
        item++;
    if (item == PROGRAM_MAX_INPUTS)
        return error_set(error, "more than the limit of %d columns and texts in formulas",
                         PROGRAM_MAX_INPUTS);
    scope->inputs[item] = input;
    scope->input_count += item == scope->input_count;

    const Column *column = &scope->source->columns[input.column];
    *operand = operand_of_step(0);
    if (column->dates != NO_DATES || column->type == COLUMN_TEXT)
        operand->dated_by = column->dates != NO_DATES ? DATED_ALWAYS : input.column;
    const Step step = {.operation = OP_INPUT, .item = (uint8_t)item};
    return program_append(scope->program, step, &operand->step, error) &&
           emit_seconds(scope, column->dates, &operand->step, error);
}

// SQL puts a column's name in double quotes.
static bool refuse_text(const FormulaScope *scope, Bytes text, Error *error) {
    const char *name = scope_name_starting(scope, text.data, 0);
    if (name && strlen(name) == text.size)
        return error_set(error, "quotes make text; write column \"%.80s\" as `%.80s`", name, name);
    return error_set(error, "expected a number or a date such as \"2024-03-09\"; other text can "
                            "only be compared with a column, by == or !=");
}

bool scope_to_number(FormulaScope *scope, Operand *operand, Error *error) {
    if (operand->kind == OPERAND_COLUMN)
        return read_column(scope, operand, (FormulaInput){.use = LABEL_AS_VALUE}, error);
    if (operand->kind == OPERAND_STEP)
        return true;
    double seconds = 0;
    if (!date_parse(operand->text, &seconds))
        return refuse_text(scope, operand->text, error);
    *operand = operand_of_step(0);
    operand->dated_by = DATED_ALWAYS;
    return emit_constant(scope, seconds, &operand->step, error);
}

// 2024, 20240309 and 2024-03-09 without quotes are all moments of the early 1970s, in seconds.
static bool looks_like_unquoted_date(const Operand *operand) {
    return operand->literal >= 1000 && operand->literal < 1e8;
}

static bool read_against_text(FormulaScope *scope, Operand *column, Operand *text, Error *error) {
    FormulaInput input = {.use = LABEL_AGAINST_TEXT, .text = text->text};
    if (text->text.size == 0)
        return error_set(error, "an empty cell is missing, and equals nothing; test it with "
                                "missing()");
    if (!date_parse(text->text, &input.value) && !word_to_number(text->text, &input.value))
        input.value = DBL_MAX;
    *text = operand_of_step(0);
    return emit_constant(scope, input.value, &text->step, error) &&
           read_column(scope, column, input, error);
}

// Reads `column` in the way that suits what it is compared with.
static bool read_compared(FormulaScope *scope, Operand *column, Operand *other, bool is_equality,
                          Error *error) {
    const Column *source = &scope->source->columns[column->column];
    const ColumnLabel label = column_label(scope->source, column->column);
    const bool is_date_text = other->kind == OPERAND_TEXT && date_parse(other->text, &(double){0});
    if (source->dates != NO_DATES &&
        (looks_like_unquoted_date(other) || (other->kind == OPERAND_TEXT && !is_date_text)))
        return error_set(error, "column %s holds dates; write a date as \"2024-03-09\", in quotes",
                         label.text);
    if (is_date_text && source->dates == NO_DATES && source->type == COLUMN_NUMBER)
        return error_set(error,
                         "column %s holds numbers, not dates; if they are seconds from 1970, add "
                         "\"1970-01-01\" to them",
                         label.text);
    if (is_equality && other->kind == OPERAND_TEXT)
        return read_against_text(scope, column, other, error);
    if (is_equality && other->kind == OPERAND_COLUMN) {
        const size_t first = column->column;
        const FormulaInput input = {.use = LABEL_AGAINST_COLUMN, .other = other->column};
        return read_column(scope, column, input, error) &&
               read_column(scope, other, (FormulaInput){.use = input.use, .other = first}, error);
    }
    const LabelUse as_value = is_equality ? LABEL_AGAINST_VALUE : LABEL_AS_VALUE;
    const LabelUse as_number = is_equality ? LABEL_AGAINST_NUMBER : LABEL_AS_NUMBER;
    return read_column(
        scope, column,
        (FormulaInput){.use = looks_like_unquoted_date(other) ? as_number : as_value}, error);
}

// A generator draws from its stream. A row's number comes from its place, since only some rows may
// ever be computed.
static bool emit_random(FormulaScope *scope, StepId *result, Error *error) {
    if (!scope->source)
        return program_draw(scope->program, result, error);
    return emit(scope, OP_INDEX, 0, 0, 0, result, error) &&
           emit_with(scope, result, OP_ROW_RANDOM, (double)scope->random_calls++, error);
}

static bool is_comparison(Operation operation) {
    return operation >= OP_LESS && operation <= OP_UNEQUAL;
}

// Arithmetic passes a missing value on by itself, but these would make a plausible number of it.
static bool emit_missing_check(FormulaScope *scope, Operation operation, const StepId *inputs,
                               StepId *result, Error *error) {
    const bool has_two = is_comparison(operation) || operation == OP_MIN || operation == OP_MAX;
    if (!scope->source || !(has_two || operation == OP_IF || operation == OP_CLAMP))
        return true;
    const StepId *checked = inputs + (operation == OP_CLAMP);
    return emit(scope, OP_UNLESS_MISSING, *result, checked[0], checked[operation != OP_IF], result,
                error);
}

static size_t date_of_result(Operation operation, const Operand *operands, size_t count) {
    const size_t first = count > 0 ? operands[0].dated_by : NO_COLUMN;
    const size_t second = count > 1 ? operands[1].dated_by : NO_COLUMN;
    switch (operation) {
    case OP_SUBTRACT:
        return second == NO_COLUMN ? first : NO_COLUMN;
    case OP_IF:
        return second != NO_COLUMN ? second : operands[2].dated_by;
    case OP_ADD:
    case OP_MIN:
    case OP_MAX:
    case OP_CLAMP:
    case OP_MIX:
        return first == NO_COLUMN || second == DATED_ALWAYS ? second : first;
    default:
        return NO_COLUMN;
    }
}

bool scope_apply(FormulaScope *scope, Operation operation, Operand *operands, size_t count,
                 size_t *culprit, Error *error) {
    const bool is_equality = operation == OP_EQUAL || operation == OP_UNEQUAL;
    for (size_t i = 0; is_comparison(operation) && i < 2; i++) {
        *culprit = 1 - i;
        if (operands[i].kind == OPERAND_COLUMN &&
            !read_compared(scope, &operands[i], &operands[1 - i], is_equality, error))
            return false;
    }
    if (operation == OP_MISSING && operands[0].kind == OPERAND_COLUMN &&
        !read_column(scope, operands, (FormulaInput){.use = LABEL_AGAINST_VALUE}, error))
        return false;
    StepId inputs[3] = {0};
    for (*culprit = 0; *culprit < count; ++*culprit) {
        if (!scope_to_number(scope, &operands[*culprit], error))
            return false;
        inputs[*culprit] = operands[*culprit].step;
    }
    *culprit = 0;
    Operand result = operand_of_step(0);
    result.dated_by = date_of_result(operation, operands, count);
    if (operation == OP_ADD || operation == OP_SUBTRACT)
        result.literal = operands[0].literal + (operation == OP_ADD ? 1 : -1) * operands[1].literal;
    // A square is then exact and quick. A generator's keeps the bits that it has always had.
    if (scope->source && operation == OP_POWER && operands[1].literal == 2) {
        operation = OP_MULTIPLY;
        inputs[1] = inputs[0];
    }
    operands[0] = result;
    StepId *step = &operands[0].step;
    if (operation == OP_DRAW)
        return emit_random(scope, step, error);
    if (operation == OP_NORMAL &&
        !(emit_random(scope, &inputs[0], error) && emit_random(scope, &inputs[1], error)))
        return false;
    return emit(scope, operation, inputs[0], inputs[1], inputs[2], step, error) &&
           emit_missing_check(scope, operation, inputs, step, error);
}
