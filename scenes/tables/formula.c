// A recursive descent that emits steps in the order of the text, which is the order of the draws.
#include "scenes/tables/formula.h"

#include <ctype.h>

#include "formats/read/text/number.h"
#include "formats/read/text/words.h"

enum { MAX_NESTING = 48 };

typedef struct {
    FormulaScope *scope;
    const char *text, *at;
    const char *fault; // where the error is, if not at `at`
    unsigned nesting;
    Error *error;
} FormulaParser;

typedef struct {
    const char *name;
    size_t arguments;
    Operation operation;
} Function;

// hypot() may also have three arguments.
static const Function FUNCTIONS[] = {
    {"random", 0, OP_DRAW}, {"normal", 0, OP_NORMAL}, {"noise", 2, OP_NOISE},
    {"sin", 1, OP_SIN},     {"cos", 1, OP_COS},       {"tan", 1, OP_TAN},
    {"atan2", 2, OP_ATAN2}, {"exp", 1, OP_EXP},       {"log", 1, OP_LOG},
    {"log10", 1, OP_LOG10}, {"sqrt", 1, OP_SQRT},     {"hypot", 2, OP_HYPOT},
    {"abs", 1, OP_ABS},     {"floor", 1, OP_FLOOR},   {"round", 1, OP_ROUND},
    {"min", 2, OP_MIN},     {"max", 2, OP_MAX},       {"clamp", 3, OP_CLAMP},
    {"mix", 3, OP_MIX},     {"if", 3, OP_IF},         {"missing", 1, OP_MISSING},
};

typedef enum {
    BINDS_OR,
    BINDS_AND,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_POWER
} Precedence;

typedef struct {
    const char *symbol;
    Precedence precedence;
    Operation operation;
    bool swaps; // its operands
} Operator;

// A symbol stands before any that it starts with.
static const Operator OPERATORS[] = {
    {"||", BINDS_OR, OP_OR, false},
    {"&&", BINDS_AND, OP_AND, false},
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

static bool parse_expression(FormulaParser *parser, Precedence least, Operand *result);

static char next_byte(FormulaParser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
    return *parser->at;
}

static const char *next_place(FormulaParser *parser) {
    next_byte(parser);
    return parser->at;
}

static bool take(FormulaParser *parser, char symbol) {
    const bool found = next_byte(parser) == symbol;
    parser->at += found;
    return found;
}

static bool fail_at(FormulaParser *parser, const char *place) {
    parser->fault = place;
    return false;
}

static bool expected(FormulaParser *parser, const char *what) {
    if (next_byte(parser) == '\0')
        return error_set(parser->error, "expected %s at the end of the formula", what);
    return error_set(parser->error, "expected %s at \"%.24s\"", what, parser->at);
}

static bool is_name_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 128;
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (is_name_byte(text[length]))
        length++;
    return length;
}

// Where an operator could have followed, another language's spelling is the likely cause.
static bool expected_operator(FormulaParser *parser, const char *what) {
    const char symbol = next_byte(parser);
    const Bytes word = {parser->at, name_length(parser->at)};
    const char *ours = symbol == '&' || word_is(word, "and")  ? "&&"
                       : symbol == '|' || word_is(word, "or") ? "||"
                       : symbol == '='                        ? "=="
                                                              : NULL;
    expected(parser, what);
    if (ours)
        error_append(parser->error, "; did you mean %s?", ours);
    else if (word_is(word, "in"))
        error_append(parser->error, "; to choose among values, write a == 1 || a == 2");
    return false;
}

// What stands between the mark at hand and the next like it.
static bool parse_quoted(FormulaParser *parser, Bytes *inside) {
    const char *end = strchr(parser->at + 1, *parser->at);
    if (!end)
        return error_set(parser->error, "this %c is not closed", *parser->at);
    *inside = bytes_between(parser->at + 1, end);
    parser->at = end + 1;
    return true;
}

static bool parse_name(FormulaParser *parser, const char *what, char name[FORMULA_NAME_SIZE]) {
    const char *start = next_place(parser);
    Bytes word = {start, is_digit(*start) ? 0 : name_length(start)};
    if (*start == '`' && !parse_quoted(parser, &word))
        return false;
    const size_t room = parser->scope->source ? FORMULA_NAME_SIZE : VARIABLE_NAME_SIZE;
    if (word.size == 0 || word.size >= room) {
        parser->at = start;
        return word.size == 0 ? expected(parser, what)
                              : error_set(parser->error,
                                          "expected a name of at most %zu characters", room - 1);
    }
    memcpy(name, word.data, word.size);
    name[word.size] = '\0';
    parser->at += *start == '`' ? 0 : word.size;
    return true;
}

static const Function *function_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (strcmp(name, FUNCTIONS[i].name) == 0)
            return &FUNCTIONS[i];
    return NULL;
}

static bool unknown_function(FormulaParser *parser, const char *name) {
    error_format(parser->error, false, "unknown function \"%s\"; there are ", name);
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        error_append(parser->error, "%s, ", FUNCTIONS[i].name);
    error_append(parser->error, "and ^ for a power");
    return false;
}

// `places` has the start of each operand, or of the call where there is none.
static bool apply(FormulaParser *parser, Operation operation, Operand *operands, size_t count,
                  const char *const *places) {
    size_t culprit = 0;
    return scope_apply(parser->scope, operation, operands, count, &culprit, parser->error) ||
           fail_at(parser, places[culprit]);
}

static bool parse_call(FormulaParser *parser, const Function *function, const char *start,
                       Operand *result) {
    Operand operands[3];
    const char *places[3] = {start};
    const bool is_hypot = function->operation == OP_HYPOT;
    size_t count = 0;
    bool has_more = next_byte(parser) != ')';
    for (; has_more && count < function->arguments + is_hypot; has_more = take(parser, ',')) {
        places[count] = next_place(parser);
        if (!parse_expression(parser, BINDS_OR, &operands[count++]))
            return false;
    }
    if (!has_more && !take(parser, ')'))
        return expected_operator(parser, "',' or ')'");
    if (has_more || count < function->arguments) {
        error_format(parser->error, false, "%s() takes %zu%s argument%s", function->name,
                     function->arguments, is_hypot ? " or 3" : "",
                     function->arguments == 1 ? "" : "s");
        return fail_at(parser, start);
    }
    if (!apply(parser, is_hypot && count == 3 ? OP_HYPOT_OF_THREE : function->operation, operands,
               count, places))
        return false;
    *result = operands[0];
    return true;
}

static bool follows_equality(const FormulaParser *parser, const char *place) {
    while (place > parser->text && is_blank(place[-1]))
        place--;
    return place - parser->text >= 2 && place[-1] == '=' && strchr("=!", place[-2]);
}

static bool parse_named(FormulaParser *parser, Operand *result) {
    const char *start = next_place(parser);
    char name[FORMULA_NAME_SIZE];
    if (!parse_name(parser, "a number, a name or '('", name))
        return false;
    const Function *function = function_named(name);
    const bool is_called = take(parser, '('), is_known = scope_has_name(parser->scope, name);
    if (is_called && function)
        return parse_call(parser, function, start, result);
    if (!is_called && scope_look_up(parser->scope, name, result, parser->error))
        return true;

    const char *longer = scope_name_starting(parser->scope, start, strlen(name));
    if (longer)
        error_format(parser->error, false, "in a formula, write column \"%.80s\" as `%.80s`",
                     longer, longer);
    else if (strcmp(name, "not") == 0)
        error_format(parser->error, false, "write \"not\" as !, as in !(a > b)");
    else if (is_called)
        unknown_function(parser, name);
    else if (function && !is_known)
        error_format(parser->error, false, "\"%s\" is a function: write %s(%s)", name, name,
                     function->arguments ? "..." : "");
    else if (parser->scope->source && follows_equality(parser, start))
        error_append(parser->error, ". Text needs quotes, as in \"%.40s\"", name);
    return fail_at(parser, start);
}

static bool parse_number(FormulaParser *parser, Operand *result) {
    const Number number = number_parse(parser->at, strchr(parser->at, '\0'));
    if (!number.end || !isfinite(number.value))
        return expected(parser, "a finite number");
    parser->at = number.end;
    return scope_constant(parser->scope, number.value, result, parser->error);
}

static bool parse_operand(FormulaParser *parser, Operand *result) {
    const char symbol = next_byte(parser);
    if (take(parser, '-') || take(parser, '!')) {
        const char *start = next_place(parser);
        return parse_expression(parser, BINDS_POWER, result) &&
               apply(parser, symbol == '-' ? OP_NEGATE : OP_NOT, result, 1, &start);
    }
    if (take(parser, '+'))
        return parse_expression(parser, BINDS_POWER, result);
    if (take(parser, '('))
        return parse_expression(parser, BINDS_OR, result) &&
               (take(parser, ')') || expected_operator(parser, "')'"));
    if (symbol == '*' && parser->at > parser->text && parser->at[-1] == '*')
        return error_set(parser->error, "write a power as a ^ b, not as a ** b");
    if (is_digit(symbol) || symbol == '.')
        return parse_number(parser, result);
    if (symbol != '"' && symbol != '\'')
        return parse_named(parser, result);
    *result = operand_of_step(0);
    result->kind = OPERAND_TEXT;
    return parse_quoted(parser, &result->text);
}

// The operator at hand, if it binds at least so tightly.
static const Operator *operator_at_hand(FormulaParser *parser, Precedence least) {
    next_byte(parser);
    for (const Operator *op = OPERATORS; op < OPERATORS + COUNT_OF(OPERATORS); op++)
        if (op->precedence >= least && strncmp(parser->at, op->symbol, strlen(op->symbol)) == 0)
            return op;
    return NULL;
}

// Comparing the 0 or 1 of an earlier test would choose other rows than were meant.
static bool check_comparison(FormulaParser *parser, const Operator *op, const Operator *previous,
                             const char *start) {
    if (op->precedence != BINDS_COMPARISON)
        return true;
    if (*start == '!' && !previous)
        return error_set(parser->error, "! applies before a comparison; write !(a %s b)",
                         op->symbol);
    if (parser->scope->source && previous && previous->precedence == BINDS_COMPARISON)
        return error_set(parser->error, "comparisons cannot be chained; write a %s b && b %s c",
                         previous->symbol, op->symbol);
    return true;
}

static bool parse_expression(FormulaParser *parser, Precedence least, Operand *result) {
    if (++parser->nesting > MAX_NESTING)
        return error_set(parser->error, "nested deeper than the limit of %d levels", MAX_NESTING);
    const char *start = next_place(parser);
    if (!parse_operand(parser, result))
        return false;
    for (const Operator *op, *previous = NULL; (op = operator_at_hand(parser, least));
         previous = op) {
        if (!check_comparison(parser, op, previous, start))
            return false;
        parser->at += strlen(op->symbol);
        Operand operands[2] = {*result, *result};
        const char *places[2] = {start, start};
        places[!op->swaps] = next_place(parser);
        // Powers group from the right, and all else from the left.
        if (!parse_expression(parser, MIN_OF(op->precedence + 1, BINDS_POWER),
                              &operands[!op->swaps]) ||
            !apply(parser, op->operation, operands, 2, places))
            return false;
        *result = operands[0];
    }
    parser->nesting--;
    return true;
}

// A whole formula, up to the end of the text or, in a list, past a comma that more follows.
static bool parse_formula(FormulaParser *parser, bool is_in_list, bool may_be_column,
                          Operand *result) {
    const char *start = next_place(parser);
    if (!parse_expression(parser, BINDS_OR, result))
        return false;
    // "x > 1,500" would pass for two conditions, of which the second always holds.
    if (is_in_list && next_byte(parser) == ',' && is_digit(parser->at[-1]) &&
        is_digit(parser->at[1]))
        return error_set(parser->error, "a number has no commas, as in 1500 or 1.5; between two "
                                        "formulas, put a space after the comma");
    if (is_in_list && take(parser, ',')) {
        if (next_byte(parser) == '\0')
            return expected(parser, "more after the comma");
    } else if (next_byte(parser) != '\0') {
        return expected_operator(parser, "one of + - * / % ^ < <= > >= == != && ||");
    }
    return (may_be_column && result->kind == OPERAND_COLUMN) ||
           scope_to_number(parser->scope, result, parser->error) || fail_at(parser, start);
}

static bool parse_assignment(FormulaParser *parser, char name[FORMULA_NAME_SIZE], Operand *value) {
    const bool is_on_data = parser->scope->source != NULL;
    return parse_name(parser, "NAME = VALUE", name) &&
           (take(parser, '=') || expected(parser, "'='")) &&
           parse_formula(parser, is_on_data, is_on_data, value);
}

static bool is_continuation_byte(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

// Adds the text around the fault to the message, with a mark under it. Yields false.
static bool mark_fault(const FormulaParser *parser) {
    enum { BEFORE = 56, AFTER = 24 };
    const char *fault = parser->fault ? parser->fault : parser->at;
    const char *first = fault - MIN_OF(fault - parser->text, BEFORE);
    const char *end = fault + strnlen(fault, (size_t)(BEFORE + AFTER - (fault - first)));
    while (first < fault && is_continuation_byte(*first))
        first++;
    while (end > fault && is_continuation_byte(*end))
        end--;
    const char *lead = first > parser->text ? "..." : "";
    int indent = (int)strlen(lead);
    error_append(parser->error, "\n%s", lead);
    for (const char *at = first; at < end; at++) {
        error_append(parser->error, "%c", iscntrl((unsigned char)*at) ? ' ' : *at);
        indent += at < fault && !is_continuation_byte(*at);
    }
    error_append(parser->error, "%s\n%*s^", *end ? "..." : "", indent, "");
    return false;
}

bool formula_compile(Program *program, const char *text, Error *error) {
    FormulaScope scope = {.program = program};
    FormulaParser parser = {&scope, text, text, .error = error};
    char name[FORMULA_NAME_SIZE];
    Operand value = operand_of_step(0);
    return (parse_assignment(&parser, name, &value) || mark_fault(&parser)) &&
           program_assign(program, name, value.step, error);
}

bool formula_value(FormulaScope *scope, const char *text, Operand *value, Error *error) {
    FormulaParser parser = {scope, text, text, .error = error};
    return parse_formula(&parser, false, true, value) || mark_fault(&parser);
}

bool formula_condition(FormulaScope *scope, const char *text, StepId *result, Error *error) {
    FormulaParser parser = {scope, text, text, .error = error};
    Operand both[2];
    bool is_read = parse_formula(&parser, true, false, &both[0]);
    while (is_read && *parser.at)
        is_read = parse_formula(&parser, true, false, &both[1]) &&
                  apply(&parser, OP_AND, both, 2, (const char *[]){text, text});
    *result = is_read ? both[0].step : 0;
    return is_read || mark_fault(&parser);
}

bool formula_definition(FormulaScope *scope, const char *text, const char **at,
                        char name[FORMULA_NAME_SIZE], Operand *value, Error *error) {
    FormulaParser parser = {scope, text, *at, .error = error};
    const bool is_read = parse_assignment(&parser, name, value) || mark_fault(&parser);
    *at = parser.at;
    return is_read;
}
