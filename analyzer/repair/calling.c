// What the calls in a piece of code do.
#include <string.h>

#include "analyzer/repair/proposer.h"
#include "base/words.h"

enum {
    DEEPEST_WAIT = 2 // In calls.
};

const Shape *find_call(const Shape *statement, const char *posix, const char *standard) {
    ShapeVec calls = shape_find(statement, "call_expression");
    vec_each(call, &calls) {
        const char *name = shape_text(shape_field(*call, "function"));
        if (same_string(name, posix) || same_string(name, standard)) {
            return *call;
        }
    }
    return NULL;
}

const Shape *start_in(const Shape *statement) {
    return find_call(statement, "pthread_create", "thrd_create");
}

const Shape *join_in(const Shape *statement) {
    return find_call(statement, "pthread_join", "thrd_join");
}

bool is_beside_threads(const Shape *shape) {
    const Shape *function = function_around(shape);
    const Shape *start = start_in(function);
    const Shape *join = join_in(function);
    const Shape *loop = shape_around(shape, LOOPS);
    if (!start || (loop && shape_holds(loop, start))) {
        return true;
    }
    return shape->start > start->start && (!join || shape->start < join->start);
}

static const Shape *function_named(const Shape *scope, const char *name) {
    vec_each(child, &scope->children) {
        if (shape_is(*child, "function_definition") &&
            shape_mentions(shape_field(*child, "declarator"), name) &&
            same_string(function_name(*child), name)) {
            return *child;
        }
    }
    return NULL;
}

static bool waits_within(const Shape *call, unsigned depth) {
    const char *name = shape_text(shape_field(call, "function"));
    if (strcasestr(name, "wait") || strcasestr(name, "sleep") || strstr(name, "_join") ||
        word_is_listed(
            name,
            "accept accept4 connect poll ppoll select pselect read readv recv recvfrom recvmsg "
            "fgets getline getchar scanf pause system longjmp siglongjmp "
            "pthread_create thrd_create pthread_exit thrd_exit")) {
        return true;
    }
    const Shape *callee = depth ? function_named(call->sketch->root, name) : NULL;
    ShapeVec calls = shape_find(callee, "call_expression");
    vec_each(inner, &calls) {
        if (waits_within(*inner, depth - 1)) {
            return true;
        }
    }
    return false;
}

bool call_may_wait(const Shape *call) {
    return waits_within(call, DEEPEST_WAIT);
}
