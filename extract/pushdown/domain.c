#include "extract/pushdown/domain.h"

enum {
    MOST_PAIRS = 2048
};

typedef __int128 Wide;

uint32_t domain_length(Domain domain) {
    if (domain.values || domain_is_empty(domain)) {
        return domain.count;
    }
    uint64_t span = (uint64_t)domain.high - (uint64_t)domain.low;
    return span < LONGEST_LIST ? (uint32_t)span + 1 : 0;
}

static int compare_numbers(const void *left, const void *right) {
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

Domain domain_of_list(NumberVec *numbers) {
    vec_sort(numbers, compare_numbers);
    uint32_t count = 0;
    vec_each(number, numbers) {
        if (!count || numbers->items[count - 1] != *number) {
            numbers->items[count++] = *number;
        }
    }
    if (!count) {
        return NO_VALUES;
    }
    Domain hull = {numbers->items[0], numbers->items[count - 1]};
    return count > LONGEST_LIST || domain_length(hull) == count
               ? hull
               : (Domain){hull.low, hull.high, numbers->items, count};
}

bool domain_has(Domain domain, int64_t value) {
    return value >= domain.low && value <= domain.high &&
           (!domain.values ||
            bsearch(&value, domain.values, domain.count, sizeof value, compare_numbers));
}

bool domain_includes(Domain domain, Domain part) {
    if (domain_is_empty(part) || part.low < domain.low || part.high > domain.high ||
        !domain.values) {
        return domain_is_empty(part) || (part.low >= domain.low && part.high <= domain.high);
    }
    uint32_t length = domain_length(part);
    for (uint32_t i = 0; i < length; i++) {
        if (!domain_has(domain, domain_at(part, i))) {
            return false;
        }
    }
    return length > 0;
}

static void add_all(Arena *arena, NumberVec *numbers, Domain domain) {
    for (uint32_t i = 0, length = domain_length(domain); i < length; i++) {
        vec_push(arena, numbers, domain_at(domain, i));
    }
}

Domain domain_join(Arena *arena, Domain left, Domain right) {
    if (domain_includes(left, right) || domain_includes(right, left)) {
        return domain_includes(left, right) ? left : right;
    }
    if (!domain_length(left) || !domain_length(right)) {
        return (Domain){left.low < right.low ? left.low : right.low,
                        left.high > right.high ? left.high : right.high};
    }
    NumberVec numbers = {0};
    add_all(arena, &numbers, left);
    add_all(arena, &numbers, right);
    return domain_of_list(&numbers);
}

static unsigned width_of(int64_t value) {
    return 64 - (unsigned)__builtin_clrsbll(value);
}

unsigned domain_width(Domain domain) {
    return width_of(domain.low) > width_of(domain.high) ? width_of(domain.low)
                                                        : width_of(domain.high);
}

static Domain whole(Format format) {
    return (Domain){format_least(format), format_greatest(format)};
}

static Domain hull_within(Format format, const Wide corners[4]) {
    Wide low = corners[0];
    Wide high = corners[0];
    for (int i = 1; i < 4; i++) {
        low = corners[i] < low ? corners[i] : low;
        high = corners[i] > high ? corners[i] : high;
    }
    return low >= format_least(format) && high <= format_greatest(format)
               ? (Domain){(int64_t)low, (int64_t)high}
               : whole(format);
}

static Domain compare_intervals(Format format, Operator operation, Domain left, Domain right) {
    bool are_apart = left.high < right.low || right.high < left.low;
    bool keeps_order = format.is_signed || (left.low >= 0 && right.low >= 0);
    int64_t outcome = format_operate(format, operation, left.low, right.low);
    return are_apart && keeps_order ? (Domain){outcome, outcome} : (Domain){0, 1};
}

static Domain combine_bits(Operator operation, Domain left, Domain right) {
    if (operation == OPERATOR_AND && (left.low >= 0 || right.low >= 0)) {
        bool takes_left = right.low < 0 || (left.low >= 0 && left.high < right.high);
        return (Domain){0, takes_left ? left.high : right.high};
    }
    unsigned width =
        domain_width(left) > domain_width(right) ? domain_width(left) : domain_width(right);
    Domain both = whole((Format){(uint8_t)width, true});
    return (Domain){left.low >= 0 && right.low >= 0 ? 0 : both.low, both.high};
}

static Domain shift_intervals(Format format, bool is_left, Domain left, Domain right) {
    bool is_plain = right.low >= 0 && right.high < (format.bits > 32 ? 64 : 32);
    Wide least = is_plain ? right.low : 0;
    Wide most = is_plain ? right.high : 63;
    Wide small = (Wide)1 << least;
    Wide large = (Wide)1 << most;
    return is_left ? hull_within(format, (Wide[]){left.low * small, left.low * large,
                                                  left.high * small, left.high * large})
                   : hull_within(format, (Wide[]){left.low >> least, left.low >> most,
                                                  left.high >> least, left.high >> most});
}

static Domain divide_intervals(Format format, bool wants_rest, Domain left, Domain right) {
    Wide low = left.low < 0 ? left.low : 0;
    Wide high = left.high > 0 ? left.high : 0;
    if (wants_rest) {
        Wide most = (right.high > -(Wide)right.low ? right.high : -(Wide)right.low) - 1;
        most = most < 0 ? 0 : most;
        return hull_within(format,
                           (Wide[]){low < -most ? -most : low, high > most ? most : high, 0, 0});
    }
    Wide least = right.low > 0 ? right.low : 1;
    return hull_within(format, (Wide[]){low / least, high / least, right.low < 0 ? -low : 0,
                                        right.low < 0 ? -high : 0});
}

static Domain operate_on_intervals(Format format, Operator operation, Domain left, Domain right) {
    Wide least = left.low;
    Wide most = left.high;
    bool has_huge = !format.is_signed && (left.low < 0 || right.low < 0);
    switch (operation) {
    case OPERATOR_ADD:
        return hull_within(format, (Wide[]){least + right.low, most + right.high,
                                            least + right.high, most + right.low});
    case OPERATOR_SUBTRACT:
        return hull_within(format, (Wide[]){least - right.low, most - right.high,
                                            least - right.high, most - right.low});
    case OPERATOR_MULTIPLY:
        return hull_within(format, (Wide[]){least * right.low, most * right.high,
                                            least * right.high, most * right.low});
    case OPERATOR_AND:
    case OPERATOR_OR:
    case OPERATOR_XOR:
        return combine_bits(operation, left, right);
    case OPERATOR_SHIFT_LEFT:
    case OPERATOR_SHIFT_RIGHT:
        return has_huge ? ALL_VALUES
                        : shift_intervals(format, operation == OPERATOR_SHIFT_LEFT, left, right);
    case OPERATOR_REMAINDER:
        return !has_huge        ? divide_intervals(format, true, left, right)
               : right.low >= 0 ? (Domain){0, right.high}
                                : ALL_VALUES;
    case OPERATOR_DIVIDE:
        return has_huge ? ALL_VALUES : divide_intervals(format, false, left, right);
    default:
        return compare_intervals(format, operation, left, right);
    }
}

Domain domain_operate(Arena *arena, Format format, Operator operation, Domain left, Domain right) {
    if (domain_is_empty(left) || domain_is_empty(right)) {
        return NO_VALUES;
    }
    uint32_t lengths[] = {domain_length(left), domain_length(right)};
    uint32_t pairs = lengths[0] * lengths[1];
    if (!pairs || pairs > MOST_PAIRS) {
        return operate_on_intervals(format, operation, left, right);
    }
    NumberVec numbers = {0};
    Domain truths = NO_VALUES;
    for (uint32_t i = 0; i < pairs; i++) {
        int64_t value = format_operate(format, operation, domain_at(left, i / lengths[1]),
                                       domain_at(right, i % lengths[1]));
        if (pairs == 1 || operator_is_comparison(operation) || format.bits == 1) {
            truths = !i || value == truths.low ? (Domain){value, value} : (Domain){0, 1};
        } else {
            vec_push(arena, &numbers, value);
        }
        if (truths.low < truths.high) {
            break;
        }
    }
    return numbers.count ? domain_of_list(&numbers) : truths;
}

Domain domain_cast(Arena *arena, Format format, Domain domain) {
    if (domain_includes(whole(format), domain)) {
        return domain;
    }
    NumberVec numbers = {0};
    add_all(arena, &numbers, domain);
    vec_each(number, &numbers) {
        *number = format_wrap(format, *number);
    }
    return numbers.count ? domain_of_list(&numbers) : whole(format);
}
