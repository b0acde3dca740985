// A recursive descent that emits steps in the order of the text, which is the order of the draws.
#include "scenes/tables/program.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "formats/read/text/number.h"
#include "scenes/words.h"

enum { MAX_NESTING = 48 };

typedef struct {
    Program *program;
    const char *at, *end;
    unsigned nesting;
    Error *error;
} FormulaParser;

typedef struct {
    const char *name;
    size_t arguments;
    Operation operation;
} Function;

static const Function FUNCTIONS[] = {
    {"random", 0, OP_DRAW}, {"normal", 0, OP_NORMAL}, {"noise", 2, OP_NOISE},
    {"sin", 1, OP_SIN},     {"cos", 1, OP_COS},       {"atan2", 2, OP_ATAN2},
    {"exp", 1, OP_EXP},     {"log", 1, OP_LOG},       {"sqrt", 1, OP_SQRT},
    {"hypot", 2, OP_HYPOT}, {"abs", 1, OP_ABS},       {"floor", 1, OP_FLOOR},
    {"min", 2, OP_MIN},     {"max", 2, OP_MAX},       {"clamp", 3, OP_CLAMP},
    {"mix", 3, OP_MIX},     {"if", 3, OP_IF},
};

typedef enum { BINDS_COMPARISON, BINDS_SUM, BINDS_PRODUCT, BINDS_POWER } Precedence;

typedef struct {
    const char *symbol;
    Precedence precedence;
    Operation operation;
    bool swaps; // its operands
} Operator;

// A symbol stands before any that it starts with.
static const Operator OPERATORS[] = {
    {"<=", BINDS_COMPARISON, OP_AT_MOST, false},
    {">=", BINDS_COMPARISON, OP_AT_MOST, true},
    {"<", BINDS_COMPARISON, OP_LESS, false},
    {">", BINDS_COMPARISON, OP_LESS, true},
    {"==", BINDS_COMPARISON, OP_EQUAL, false},
    {"!=", BINDS_COMPARISON, OP_UNEQUAL, false},
    {"+", BINDS_SUM, OP_ADD, false},
    {"-", BINDS_SUM, OP_SUBTRACT, false},
    {"*", BINDS_PRODUCT, OP_MULTIPLY, false},
    {"/", BINDS_PRODUCT, OP_DIVIDE, false},
    {"%", BINDS_PRODUCT, OP_MODULO, false},
    {"^", BINDS_POWER, OP_POWER, false},
};

// The names that every formula may use, unless it has assigned to them.
typedef enum { I, N, COLUMN, ROW, FRAME, FRAMES, TIME, PI, TAU, BUILTIN_NAME_COUNT } BuiltinName;
static const char *const BUILTIN_NAMES[BUILTIN_NAME_COUNT] = {
    "i", "n", "column", "row", "frame", "frames", "time", "pi", "tau"};

static bool parse_expression(FormulaParser *parser, Precedence least, StepId *result);

static char next_byte(FormulaParser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
    return *parser->at;
}

static bool take(FormulaParser *parser, char symbol) {
    const bool found = next_byte(parser) == symbol;
    parser->at += found;
    return found;
}

static bool expected(FormulaParser *parser, const char *what) {
    if (next_byte(parser) == '\0')
        return error_set(parser->error, "expected %s at the end of the formula", what);
    return error_set(parser->error, "expected %s at \"%.24s\"", what, parser->at);
}

static bool emit(FormulaParser *parser, Operation operation, StepId a, StepId b, StepId *result) {
    const Step step = {.operation = operation, .inputs = {a, b}};
    return program_append(parser->program, step, result, parser->error);
}

static bool emit_constant(FormulaParser *parser, double value, StepId *result) {
    const Step step = {.operation = OP_CONSTANT, .constant = value};
    return program_append(parser->program, step, result, parser->error);
}

// `source` combined with a constant.
static bool emit_scaled(FormulaParser *parser, Operation source, Operation operation, double value,
                        StepId *result) {
    StepId left = 0, right = 0;
    return emit(parser, source, 0, 0, &left) && emit_constant(parser, value, &right) &&
           emit(parser, operation, left, right, result);
}

static bool emit_builtin(FormulaParser *parser, BuiltinName builtin, StepId *result) {
    const ProgramSetup *setup = &parser->program->setup;
    const double columns = (double)setup->grid_columns;
    if ((builtin == COLUMN || builtin == ROW) && setup->grid_columns == 0)
        return error_set(parser->error, "\"%s\" needs a \"grid\" in place of the \"count\"",
                         BUILTIN_NAMES[builtin]);
    if ((builtin == FRAME || builtin == FRAMES || builtin == TIME) && setup->frames == 0)
        return error_set(parser->error, "\"%s\" needs the scene's length: add \"frames\"",
                         BUILTIN_NAMES[builtin]);
    switch (builtin) {
    case I:
    case FRAME:
        return emit(parser, builtin == I ? OP_INDEX : OP_FRAME, 0, 0, result);
    case N:
    case FRAMES:
        return emit_constant(parser, (double)(builtin == N ? setup->count : setup->frames), result);
    case COLUMN:
        return emit_scaled(parser, OP_INDEX, OP_MODULO, columns, result);
    case ROW:
        return emit_scaled(parser, OP_INDEX, OP_DIVIDE, columns, result) &&
               emit(parser, OP_FLOOR, *result, 0, result);
    case TIME:
        return emit_scaled(parser, OP_FRAME, OP_DIVIDE, setup->fps, result);
    default:
        return emit_constant(parser, builtin == PI ? M_PI : 2 * M_PI, result);
    }
}

static bool unknown_name(FormulaParser *parser, const Nearest *nearest) {
    error_format(parser->error, false, "unknown name \"%s\"", nearest->word);
    if (nearest->best)
        error_append(parser->error, "; did you mean \"%s\"?", nearest->best);
    else
        error_append(parser->error, "; assign it in an earlier formula");
    return false;
}

static bool unknown_function(FormulaParser *parser, const char *name) {
    error_format(parser->error, false, "unknown function \"%s\"; there are ", name);
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        error_append(parser->error, "%s, ", FUNCTIONS[i].name);
    error_append(parser->error, "and ^ for a power");
    return false;
}

static bool look_up(FormulaParser *parser, const char *name, StepId *result) {
    const Program *program = parser->program;
    const Variable *variable = program_variable(program, name);
    if (variable) {
        *result = variable->step;
        return true;
    }
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < program->variable_count; i++)
        nearest_offer(&nearest, program->variables[i].name);
    for (BuiltinName builtin = 0; builtin < BUILTIN_NAME_COUNT; builtin++) {
        if (strcmp(name, BUILTIN_NAMES[builtin]) == 0)
            return emit_builtin(parser, builtin, result);
        nearest_offer(&nearest, BUILTIN_NAMES[builtin]);
    }
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (strcmp(name, FUNCTIONS[i].name) == 0)
            return error_set(parser->error, "\"%s\" is a function: write %s(%s)", name, name,
                             FUNCTIONS[i].arguments ? "..." : "");
    return unknown_name(parser, &nearest);
}

static bool parse_arguments(FormulaParser *parser, const Function *function, StepId *inputs) {
    size_t count = 0;
    bool has_more = next_byte(parser) != ')';
    for (; has_more && count < function->arguments; has_more = take(parser, ','))
        if (!parse_expression(parser, BINDS_COMPARISON, &inputs[count++]))
            return false;
    if (!has_more && !take(parser, ')'))
        return expected(parser, "',' or ')'");
    if (has_more || count != function->arguments)
        return error_set(parser->error, "%s() takes %zu argument%s", function->name,
                         function->arguments, function->arguments == 1 ? "" : "s");
    return true;
}

static bool parse_call(FormulaParser *parser, const char *name, StepId *result) {
    const Function *function = FUNCTIONS;
    while (strcmp(name, function->name) != 0)
        if (++function == FUNCTIONS + COUNT_OF(FUNCTIONS))
            return unknown_function(parser, name);
    Step step = {.operation = function->operation};
    if (!parse_arguments(parser, function, step.inputs))
        return false;
    if (step.operation == OP_DRAW)
        return program_draw(parser->program, result, parser->error);
    for (size_t i = 0; step.operation == OP_NORMAL && i < 2; i++)
        if (!program_draw(parser->program, &step.inputs[i], parser->error))
            return false;
    return program_append(parser->program, step, result, parser->error);
}

static bool parse_name(FormulaParser *parser, const char *what, char name[VARIABLE_NAME_SIZE]) {
    if (!isalpha((unsigned char)next_byte(parser)))
        return expected(parser, what);
    size_t length = 1;
    while (isalnum((unsigned char)parser->at[length]) || parser->at[length] == '_')
        length++;
    if (length >= VARIABLE_NAME_SIZE)
        return expected(parser, "a name of at most 31 characters");
    memcpy(name, parser->at, length);
    name[length] = '\0';
    parser->at += length;
    return true;
}

static bool parse_operand(FormulaParser *parser, StepId *result) {
    if (take(parser, '-'))
        return parse_expression(parser, BINDS_POWER, result) &&
               emit(parser, OP_NEGATE, *result, 0, result);
    if (take(parser, '+'))
        return parse_expression(parser, BINDS_POWER, result);
    if (take(parser, '('))
        return parse_expression(parser, BINDS_COMPARISON, result) &&
               (take(parser, ')') || expected(parser, "')'"));
    if (*parser->at == '*' && parser->at[-1] == '*')
        return error_set(parser->error, "write a power as a ^ b, not as a ** b");
    if (isdigit((unsigned char)*parser->at) || *parser->at == '.') {
        const Number number = number_parse(parser->at, parser->end);
        if (!number.end || !isfinite(number.value))
            return expected(parser, "a finite number");
        parser->at = number.end;
        return emit_constant(parser, number.value, result);
    }
    char name[VARIABLE_NAME_SIZE];
    if (!parse_name(parser, "a number, a name or '('", name))
        return false;
    return take(parser, '(') ? parse_call(parser, name, result) : look_up(parser, name, result);
}

// The operator at hand, if it binds at least so tightly.
static const Operator *take_operator(FormulaParser *parser, Precedence least) {
    next_byte(parser);
    for (const Operator *op = OPERATORS; op < OPERATORS + COUNT_OF(OPERATORS); op++) {
        if (op->precedence >= least && strncmp(parser->at, op->symbol, strlen(op->symbol)) == 0) {
            parser->at += strlen(op->symbol);
            return op;
        }
    }
    return NULL;
}

static bool parse_expression(FormulaParser *parser, Precedence least, StepId *result) {
    if (++parser->nesting > MAX_NESTING)
        return error_set(parser->error, "nested deeper than the limit of %d levels", MAX_NESTING);
    if (!parse_operand(parser, result))
        return false;
    for (const Operator *op; (op = take_operator(parser, least));) {
        StepId right = 0;
        // Powers group from the right, and all else from the left.
        if (!parse_expression(parser, MIN_OF(op->precedence + 1, BINDS_POWER), &right) ||
            !emit(parser, op->operation, op->swaps ? right : *result, op->swaps ? *result : right,
                  result))
            return false;
    }
    parser->nesting--;
    return true;
}

bool formula_compile(Program *program, const char *text, Error *error) {
    FormulaParser parser = {program, text, text + strlen(text), 0, error};
    char name[VARIABLE_NAME_SIZE];
    StepId value = 0;
    return parse_name(&parser, "NAME = VALUE", name) &&
           (take(&parser, '=') || expected(&parser, "'='")) &&
           parse_expression(&parser, BINDS_COMPARISON, &value) &&
           (next_byte(&parser) == '\0' ||
            expected(&parser, "one of + - * / % ^ < <= > >= == !=")) &&
           program_assign(program, name, value, error);
}
