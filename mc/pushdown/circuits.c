#include "mc/pushdown/circuits.h"

#include "extract/pushdown/memory.h"

static Bits bits_of_number(int64_t value) {
    Bits bits;
    for (unsigned i = 0; i < 64; i++) {
        bits.of[i] = (uint64_t)value >> i & 1;
    }
    return bits;
}

// Keeps the lowest bits, and fills the rest as a value of that format has them.
static void extend(Bits *bits, unsigned width, bool is_signed) {
    for (unsigned i = width; i < 64; i++) {
        bits->of[i] = is_signed && width ? bits->of[width - 1] : DD_FALSE;
    }
}

// Above so many bits, both only repeat their sign.
static unsigned width_of(const Bits *left, const Bits *right) {
    unsigned width = 64;
    while (width > 1 && left->of[width - 1] == left->of[width - 2] &&
           right->of[width - 1] == right->of[width - 2]) {
        width--;
    }
    return width;
}

BDD bits_equal(const Bits *left, const Bits *right) {
    BDD equal = DD_TRUE;
    for (unsigned i = 0, width = width_of(left, right); equal && i < width; i++) {
        if (left->of[i] != right->of[i]) {
            equal = dd_and(dd_same(left->of[i], right->of[i]), equal);
        }
    }
    return equal;
}

static BDD bits_are(const Bits *bits, int64_t value) {
    Bits number = bits_of_number(value);
    return bits_equal(bits, &number);
}

BDD bits_less(const Bits *left, const Bits *right, bool is_signed) {
    BDD less = DD_FALSE;
    for (unsigned i = 0, width = width_of(left, right); i < width; i++) {
        less = dd_choose(dd_same(left->of[i], right->of[i]), less,
                         is_signed && i + 1 == width ? left->of[i] : right->of[i]);
    }
    return less;
}

BDD bits_within(const Bits *bits, Domain domain) {
    Bits low = bits_of_number(domain.low);
    Bits high = bits_of_number(domain.high);
    BDD within = domain.values
                     ? DD_FALSE
                     : dd_not(dd_or(bits_less(bits, &low, true), bits_less(&high, bits, true)));
    for (uint32_t i = 0; domain.values && i < domain.count; i++) {
        within = dd_or(within, bits_are(bits, domain.values[i]));
    }
    return within;
}

int64_t bits_extreme(const Bits *bits, BDD condition, bool is_greatest) {
    uint64_t value = 0;
    for (unsigned i = 64; i--;) {
        bool wants_one = is_greatest != (i == 63);
        BDD wanted =
            wants_one ? dd_and(condition, bits->of[i]) : dd_without(condition, bits->of[i]);
        condition = wanted ? wanted : condition;
        value |= (uint64_t)((wanted != DD_FALSE) == wants_one) << i;
    }
    return (int64_t)value;
}

static void add_where(Bits *bits, BDD condition, int64_t value) {
    for (unsigned i = 0; condition && i < 64; i++) {
        bits->of[i] = (uint64_t)value >> i & 1 ? dd_or(bits->of[i], condition) : bits->of[i];
    }
}

static Bits choose(BDD condition, const Bits *then, const Bits *other) {
    Bits bits;
    for (unsigned i = 0; i < 64; i++) {
        bits.of[i] = then->of[i] == other->of[i] ? then->of[i]
                                                 : dd_choose(condition, then->of[i], other->of[i]);
    }
    return bits;
}

static Bits add(const Bits *left, const Bits *right, bool subtracts, unsigned width) {
    Bits sum = {0};
    BDD carry = subtracts;
    for (unsigned i = 0; i < width; i++) {
        BDD differ =
            subtracts ? dd_same(left->of[i], right->of[i]) : dd_xor(left->of[i], right->of[i]);
        sum.of[i] = dd_xor(differ, carry);
        carry = i + 1 < width ? dd_choose(differ, carry, left->of[i]) : carry;
    }
    return sum;
}

static Bits shifted(const Bits *bits, int distance, BDD fill) {
    Bits moved;
    for (int i = 0; i < 64; i++) {
        moved.of[i] = i < distance ? DD_FALSE : i - distance < 64 ? bits->of[i - distance] : fill;
    }
    return moved;
}

static Bits multiply(const Bits *left, const Bits *right, unsigned width) {
    Bits product = {0};
    for (unsigned i = 0; i < width; i++) {
        if (right->of[i]) {
            Bits moved = shifted(left, (int)i, DD_FALSE);
            Bits sum = add(&product, &moved, false, width);
            product = choose(right->of[i], &sum, &product);
            dd_check_time();
        }
    }
    return product;
}

static Bits negated_where(BDD condition, const Bits *bits, unsigned width) {
    Bits negated = condition ? add(&(Bits){0}, bits, true, width) : *bits;
    negated = choose(condition, &negated, bits);
    extend(&negated, width, false);
    return negated;
}

// Long division of the magnitudes.
static Bits divide(const Expr *expr, const Bits *left, const Bits *right, unsigned wanted) {
    bool is_signed = expr->format.is_signed;
    unsigned width = is_signed || !(left->of[63] || right->of[63]) ? width_of(left, right) : 64;
    BDD signs[] = {is_signed ? left->of[63] : DD_FALSE, is_signed ? right->of[63] : DD_FALSE};
    Bits dividend = negated_where(signs[0], left, width);
    Bits divisor = negated_where(signs[1], right, width);
    Bits quotient = {0};
    Bits rest = {0};
    for (unsigned i = width; i--;) {
        rest = shifted(&rest, 1, DD_FALSE);
        rest.of[0] = dividend.of[i];
        quotient.of[i] = dd_not(bits_less(&rest, &divisor, false));
        Bits less = add(&rest, &divisor, true, width);
        rest = choose(quotient.of[i], &less, &rest);
        dd_check_time();
    }
    return expr->operation == OPERATOR_REMAINDER
               ? negated_where(signs[0], &rest, wanted)
               : negated_where(dd_xor(signs[0], signs[1]), &quotient, wanted);
}

static Bits shift(const Expr *expr, const Bits *left, const Bits *right) {
    Bits bits = *left;
    for (int stage = 0; stage < (expr->format.bits > 32 ? 6 : 5); stage++) {
        Bits moved =
            shifted(&bits, expr->operation == OPERATOR_SHIFT_LEFT ? 1 << stage : -(1 << stage),
                    expr->format.is_signed ? left->of[63] : DD_FALSE);
        bits = choose(right->of[stage], &moved, &bits);
    }
    return bits;
}

static BDD compare(const Expr *expr, const Bits *left, const Bits *right) {
    bool is_signed = expr->format.is_signed;
    switch (expr->operation) {
    case OPERATOR_EQUAL:
        return bits_equal(left, right);
    case OPERATOR_NOT_EQUAL:
        return dd_not(bits_equal(left, right));
    case OPERATOR_LESS:
        return bits_less(left, right, is_signed);
    case OPERATOR_GREATER_EQUAL:
        return dd_not(bits_less(left, right, is_signed));
    case OPERATOR_GREATER:
        return bits_less(right, left, is_signed); // NOLINT(readability-suspicious-call-argument)
    default:
        // NOLINTNEXTLINE(readability-suspicious-call-argument)
        return dd_not(bits_less(right, left, is_signed));
    }
}

static bool is_number(const Bits *bits) {
    unsigned i = 0;
    while (i < 64 && bits->of[i] <= DD_TRUE) {
        i++;
    }
    return i == 64;
}

// Only the lowest `width` bits of the result count.
static Bits operate(const Expr *expr, const Bits *left, const Bits *right, unsigned width) {
    Operator operation = expr->operation;
    if (operation <= OPERATOR_SUBTRACT) {
        return add(left, right, operation == OPERATOR_SUBTRACT, width);
    }
    if (operation == OPERATOR_MULTIPLY) {
        return multiply(is_number(left) ? right : left, is_number(left) ? left : right, width);
    }
    if (operation <= OPERATOR_REMAINDER) {
        return divide(expr, left, right, width);
    }
    if (operation >= OPERATOR_SHIFT_LEFT) {
        return operator_is_comparison(operation) ? (Bits){{compare(expr, left, right)}}
                                                 : shift(expr, left, right);
    }
    Bits bits = {0};
    for (unsigned i = 0; i < width; i++) {
        bits.of[i] = operation == OPERATOR_AND  ? dd_and(left->of[i], right->of[i])
                     : operation == OPERATOR_OR ? dd_or(left->of[i], right->of[i])
                                                : dd_xor(left->of[i], right->of[i]);
    }
    return bits;
}

// Case by case, since an address has few values and many bits.
static Bits step(Circuits *circuits, const Expr *expr) {
    System *system = circuits->encoding->system;
    Domain bases = system_domain(system, expr->operands[0]);
    Domain counts = system_domain(system, expr->operands[1]);
    const Bits *base = circuit_of(circuits, expr->operands[0]);
    const Bits *count = circuit_of(circuits, expr->operands[1]);
    Bits bits = {0};
    for (uint32_t i = 0; i < domain_length(bases); i++) {
        int64_t from = domain_at(bases, i);
        Domain steps = region_steps(system, from, expr->number);
        BDD is_it = bits_are(base, from);
        BDD left_over = is_it;
        int64_t low = counts.low > steps.low ? counts.low : steps.low;
        for (int64_t at = low; at <= steps.high && at <= counts.high && at < low + LONGEST_LIST;
             at++) {
            BDD both = domain_has(counts, at) ? dd_and(is_it, bits_are(count, at)) : DD_FALSE;
            add_where(&bits, both, from + at * expr->number);
            left_over = dd_without(left_over, both);
        }
        Bits least = bits_of_number(steps.low);
        BDD is_below = bits_less(count, &least, true);
        add_where(&bits, dd_and(left_over, is_below),
                  region_step(system, from, INT64_MIN, expr->number));
        add_where(&bits, dd_without(left_over, is_below),
                  region_step(system, from, INT64_MAX, expr->number));
        dd_check_time();
    }
    return bits;
}

const Bits *circuit_of_variable(Circuits *circuits, uint32_t variable, Copy copy) {
    const Encoding *encoding = circuits->encoding;
    const Coding *coding = &encoding->codings[variable];
    Domain domain = encoding->system->variables.items[variable].domain;
    Bits *bits = arena_new(circuits->arena, Bits);
    if (!coding->is_table) {
        for (uint32_t i = 0; i < coding->bits; i++) {
            bits->of[i] = encoding_bit(encoding, variable, i, copy);
        }
        extend(bits, coding->bits, domain.low < 0);
        return bits;
    }
    // The codes that are left over stand for the last value, so that what all share is constant.
    BDD left_over = DD_TRUE;
    for (uint32_t i = 0, length = domain_length(domain); i < length; i++) {
        BDD is_it = i + 1 < length ? encoding_has_code(encoding, variable, copy, i) : left_over;
        add_where(bits, is_it, domain_at(domain, i));
        left_over = dd_without(left_over, is_it);
    }
    return bits;
}

static Bits compute(Circuits *circuits, const Expr *expr) {
    Domain domain = system_domain(circuits->encoding->system, expr);
    if (domain.low >= domain.high) {
        return bits_of_number(domain_is_empty(domain) ? 0 : domain.low);
    }
    if (expr->kind == EXPR_VARIABLE) {
        return *circuit_of_variable(circuits, (uint32_t)expr->number, COPY_NOW);
    }
    if (expr->kind == EXPR_STEP) {
        return step(circuits, expr);
    }
    if (expr->kind == EXPR_SELECT) {
        BDD condition = circuit_holds(circuits, expr->operands[0]);
        return condition <= DD_TRUE ? *circuit_of(circuits, expr->operands[condition ? 1 : 2])
                                    : choose(condition, circuit_of(circuits, expr->operands[1]),
                                             circuit_of(circuits, expr->operands[2]));
    }
    unsigned width = domain_width(domain) - (domain.low >= 0);
    Bits bits = *circuit_of(circuits, expr->operands[0]);
    if (expr->kind == EXPR_OPERATION) {
        bits = operate(expr, &bits, circuit_of(circuits, expr->operands[1]), width);
    }
    extend(&bits, width, domain.low < 0);
    return bits;
}

const Bits *circuit_of(Circuits *circuits, const Expr *expr) {
    uint32_t index = 0;
    if (int_map_get(&circuits->known, expr->id, &index)) {
        return circuits->results.items[index];
    }
    Bits bits = compute(circuits, expr);
    int_map_put(circuits->arena, &circuits->known, expr->id, circuits->results.count);
    vec_push(circuits->arena, &circuits->results, arena_copy(circuits->arena, &bits, sizeof bits));
    return vec_last(&circuits->results);
}

BDD circuit_holds(Circuits *circuits, const Expr *expr) {
    return dd_not(bits_are(circuit_of(circuits, expr), 0));
}
