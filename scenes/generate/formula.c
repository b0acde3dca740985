// A recursive descent that emits steps in the order of the text, which is the order of the draws.
#include "scenes/generate/formula.h"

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
} Compiler;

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

typedef enum { BINDS_COMPARISON, BINDS_SUM, BINDS_PRODUCT, BINDS_POWER } Binding;

typedef struct {
    const char *symbol;
    Binding binding;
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
typedef enum { I, N, COLUMN, ROW, FRAME, FRAMES, TIME, PI, TAU, GIVEN_COUNT } Given;
static const char *const GIVEN[GIVEN_COUNT] = {"i",      "n",    "column", "row", "frame",
                                               "frames", "time", "pi",     "tau"};

static bool parse_expression(Compiler *compiler, Binding least, StepId *result);

static char next_byte(Compiler *compiler) {
    compiler->at += strspn(compiler->at, " \t\r\n");
    return *compiler->at;
}

static bool take(Compiler *compiler, char symbol) {
    const bool found = next_byte(compiler) == symbol;
    compiler->at += found;
    return found;
}

static bool expected(Compiler *compiler, const char *what) {
    if (next_byte(compiler) == '\0')
        return error_set(compiler->error, "expected %s at the end of the formula", what);
    return error_set(compiler->error, "expected %s at \"%.24s\"", what, compiler->at);
}

static bool emit(Compiler *compiler, Operation operation, StepId a, StepId b, StepId *result) {
    const Step step = {.operation = operation, .inputs = {a, b}};
    return program_append(compiler->program, step, result, compiler->error);
}

static bool emit_constant(Compiler *compiler, double value, StepId *result) {
    const Step step = {.operation = OP_CONSTANT, .constant = value};
    return program_append(compiler->program, step, result, compiler->error);
}

// `source` combined with a constant.
static bool emit_scaled(Compiler *compiler, Operation source, Operation operation, double value,
                        StepId *result) {
    StepId left = 0, right = 0;
    return emit(compiler, source, 0, 0, &left) && emit_constant(compiler, value, &right) &&
           emit(compiler, operation, left, right, result);
}

static bool emit_given(Compiler *compiler, Given given, StepId *result) {
    const ProgramSetup *setup = &compiler->program->setup;
    const double columns = (double)setup->grid_columns;
    if ((given == COLUMN || given == ROW) && setup->grid_columns == 0)
        return error_set(compiler->error, "\"%s\" needs a \"grid\" in place of the \"count\"",
                         GIVEN[given]);
    if ((given == FRAME || given == FRAMES || given == TIME) && setup->frames == 0)
        return error_set(compiler->error, "\"%s\" needs the scene's length: add \"frames\"",
                         GIVEN[given]);
    switch (given) {
    case I:
    case FRAME:
        return emit(compiler, given == I ? OP_INDEX : OP_FRAME, 0, 0, result);
    case N:
    case FRAMES:
        return emit_constant(compiler, (double)(given == N ? setup->count : setup->frames), result);
    case COLUMN:
        return emit_scaled(compiler, OP_INDEX, OP_MODULO, columns, result);
    case ROW:
        return emit_scaled(compiler, OP_INDEX, OP_DIVIDE, columns, result) &&
               emit(compiler, OP_FLOOR, *result, 0, result);
    case TIME:
        return emit_scaled(compiler, OP_FRAME, OP_DIVIDE, setup->fps, result);
    default:
        return emit_constant(compiler, given == PI ? M_PI : 2 * M_PI, result);
    }
}

static bool unknown_name(Compiler *compiler, const Nearest *nearest) {
    error_format(compiler->error, false, "unknown name \"%s\"", nearest->word);
    if (nearest->best)
        error_append(compiler->error, "; did you mean \"%s\"?", nearest->best);
    else
        error_append(compiler->error, "; assign it in an earlier formula");
    return false;
}

static bool unknown_function(Compiler *compiler, const char *name) {
    error_format(compiler->error, false, "unknown function \"%s\"; there are ", name);
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        error_append(compiler->error, "%s, ", FUNCTIONS[i].name);
    error_append(compiler->error, "and ^ for a power");
    return false;
}

static bool look_up(Compiler *compiler, const char *name, StepId *result) {
    const Program *program = compiler->program;
    const Variable *variable = program_variable(program, name);
    if (variable) {
        *result = variable->step;
        return true;
    }
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < program->variable_count; i++)
        nearest_offer(&nearest, program->variables[i].name);
    for (Given given = 0; given < GIVEN_COUNT; given++) {
        if (strcmp(name, GIVEN[given]) == 0)
            return emit_given(compiler, given, result);
        nearest_offer(&nearest, GIVEN[given]);
    }
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (strcmp(name, FUNCTIONS[i].name) == 0)
            return error_set(compiler->error, "\"%s\" is a function: write %s(%s)", name, name,
                             FUNCTIONS[i].arguments ? "..." : "");
    return unknown_name(compiler, &nearest);
}

static bool parse_arguments(Compiler *compiler, const Function *function, StepId *inputs) {
    size_t count = 0;
    bool has_more = next_byte(compiler) != ')';
    for (; has_more && count < function->arguments; has_more = take(compiler, ','))
        if (!parse_expression(compiler, BINDS_COMPARISON, &inputs[count++]))
            return false;
    if (!has_more && !take(compiler, ')'))
        return expected(compiler, "',' or ')'");
    if (has_more || count != function->arguments)
        return error_set(compiler->error, "%s() takes %zu argument%s", function->name,
                         function->arguments, function->arguments == 1 ? "" : "s");
    return true;
}

static bool parse_call(Compiler *compiler, const char *name, StepId *result) {
    const Function *function = FUNCTIONS;
    while (strcmp(name, function->name) != 0)
        if (++function == FUNCTIONS + COUNT_OF(FUNCTIONS))
            return unknown_function(compiler, name);
    Step step = {.operation = function->operation};
    if (!parse_arguments(compiler, function, step.inputs))
        return false;
    if (step.operation == OP_DRAW)
        return program_draw(compiler->program, result, compiler->error);
    for (size_t i = 0; step.operation == OP_NORMAL && i < 2; i++)
        if (!program_draw(compiler->program, &step.inputs[i], compiler->error))
            return false;
    return program_append(compiler->program, step, result, compiler->error);
}

static bool parse_name(Compiler *compiler, const char *what, char name[VARIABLE_NAME_SIZE]) {
    if (!isalpha((unsigned char)next_byte(compiler)))
        return expected(compiler, what);
    size_t length = 1;
    while (isalnum((unsigned char)compiler->at[length]) || compiler->at[length] == '_')
        length++;
    if (length >= VARIABLE_NAME_SIZE)
        return expected(compiler, "a name of at most 31 characters");
    memcpy(name, compiler->at, length);
    name[length] = '\0';
    compiler->at += length;
    return true;
}

static bool parse_operand(Compiler *compiler, StepId *result) {
    if (take(compiler, '-'))
        return parse_expression(compiler, BINDS_POWER, result) &&
               emit(compiler, OP_NEGATE, *result, 0, result);
    if (take(compiler, '+'))
        return parse_expression(compiler, BINDS_POWER, result);
    if (take(compiler, '('))
        return parse_expression(compiler, BINDS_COMPARISON, result) &&
               (take(compiler, ')') || expected(compiler, "')'"));
    if (*compiler->at == '*' && compiler->at[-1] == '*')
        return error_set(compiler->error, "write a power as a ^ b, not as a ** b");
    if (isdigit((unsigned char)*compiler->at) || *compiler->at == '.') {
        const Number number = number_parse(compiler->at, compiler->end);
        if (!number.end || !isfinite(number.value))
            return expected(compiler, "a finite number");
        compiler->at = number.end;
        return emit_constant(compiler, number.value, result);
    }
    char name[VARIABLE_NAME_SIZE];
    if (!parse_name(compiler, "a number, a name or '('", name))
        return false;
    return take(compiler, '(') ? parse_call(compiler, name, result)
                               : look_up(compiler, name, result);
}

// The operator at hand, if it binds at least so tightly.
static const Operator *take_operator(Compiler *compiler, Binding least) {
    next_byte(compiler);
    for (const Operator *op = OPERATORS; op < OPERATORS + COUNT_OF(OPERATORS); op++) {
        if (op->binding >= least && strncmp(compiler->at, op->symbol, strlen(op->symbol)) == 0) {
            compiler->at += strlen(op->symbol);
            return op;
        }
    }
    return NULL;
}

static bool parse_expression(Compiler *compiler, Binding least, StepId *result) {
    if (++compiler->nesting > MAX_NESTING)
        return error_set(compiler->error, "nested deeper than the limit of %d levels", MAX_NESTING);
    if (!parse_operand(compiler, result))
        return false;
    for (const Operator *op; (op = take_operator(compiler, least));) {
        StepId right = 0;
        // Powers group from the right, and all else from the left.
        if (!parse_expression(compiler, MIN_OF(op->binding + 1, BINDS_POWER), &right) ||
            !emit(compiler, op->operation, op->swaps ? right : *result, op->swaps ? *result : right,
                  result))
            return false;
    }
    compiler->nesting--;
    return true;
}

bool formula_compile(Program *program, const char *text, Error *error) {
    Compiler compiler = {program, text, text + strlen(text), 0, error};
    char name[VARIABLE_NAME_SIZE];
    StepId value = 0;
    return parse_name(&compiler, "NAME = VALUE", name) &&
           (take(&compiler, '=') || expected(&compiler, "'='")) &&
           parse_expression(&compiler, BINDS_COMPARISON, &value) &&
           (next_byte(&compiler) == '\0' ||
            expected(&compiler, "one of + - * / % ^ < <= > >= == !=")) &&
           program_assign(program, name, value, error);
}
