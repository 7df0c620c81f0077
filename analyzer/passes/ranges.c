#include "analyzer/passes/ranges.h"

bool range_equal(Range left, Range right) {
    return left.low == right.low && left.high == right.high &&
           left.excludes_zero == right.excludes_zero;
}

Range range_hull(Range left, Range right) {
    return (Range){left.low < right.low ? left.low : right.low,
                   left.high > right.high ? left.high : right.high,
                   left.excludes_zero && right.excludes_zero};
}

static bool narrow(Range *range, int64_t low, int64_t high) {
    range->low = low > range->low ? low : range->low;
    range->high = high < range->high ? high : range->high;
    if (range->excludes_zero) {
        range->low += range->low == 0;
        range->high -= range->high == 0;
    }
    range->excludes_zero |= range->low > 0 || range->high < 0;
    return range->low <= range->high;
}

bool range_assume(Range *range, Test test) {
    int64_t constant = test.constant;
    switch (test.operation) {
    case OPERATOR_EQUAL:
        return narrow(range, constant, constant);
    case OPERATOR_LESS:
        return constant > INT64_MIN && narrow(range, INT64_MIN, constant - 1);
    case OPERATOR_LESS_EQUAL:
        return narrow(range, INT64_MIN, constant);
    case OPERATOR_GREATER:
        return constant < INT64_MAX && narrow(range, constant + 1, INT64_MAX);
    case OPERATOR_GREATER_EQUAL:
        return narrow(range, constant, INT64_MAX);
    default:
        if (range->low == constant && range->high == constant) {
            return false;
        }
        range->excludes_zero |= constant == 0;
        return narrow(range, range->low + (range->low == constant),
                      range->high - (range->high == constant));
    }
}
