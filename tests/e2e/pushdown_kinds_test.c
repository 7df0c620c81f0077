// What the pushdown engine must find, prove, or name as a limit or an assumption.
#include "base/text.h"
#include "tests/support/programs.h"

SCRATCH_SUITE(pushdown_kinds);

typedef struct {
    const char *source;
    int status;
    const char *words;
} Row;

static void check_rows(const Row *rows, size_t count, const char *options) {
    for (const Row *row = rows; row < rows + count; row++) {
        write_program("p.c", row->source);
        Outcome outcome = run_verify(arena_printf(test_arena(), "p.c %s", options));
        cr_assert_eq(outcome.status, row->status, "%s\n%s", row->source, outcome.output);
        assert_contains(outcome.output, row->words);
    }
}

Test(pushdown_kinds, library_calls_and_pointers_hide_no_fault) {
    static const Row rows[] = {
        {"int main() { char *p = malloc(1); free(p); printf(\"%d %s\", 1, p); }", 1,
         "`p` is used after"},
        {"int main() { puts(rand() ? \"a\" : 0); }", 1, "null pointer"},
        {"int main() { FILE *f = 0; fputc(1, f); }", 1, "`f` is reached through a null"},
        {"int main(int c, char **v) { fprintf(c ? stdout : stderr, \"%s%.*s\", *v, 0, v[1]); }", 0,
         "each printed string"},
        {"pthread_key_t k; void end(void *p) { abort(); }\n"
         "int main() { pthread_key_create(&k, end); pthread_setspecific(k, &k); pthread_exit(0); }",
         1, "in `end`"},
        {"int main() { pthread_cleanup_push(free, 0); pthread_exit(0); pthread_cleanup_pop(0); }",
         3, "pthread_cleanup_push"},
        {"__attribute__((destructor)) void end(void) {} int main() {}", 0, "no `destructor`"},
        {"int main() { int a = 0x1020304; memset((char *)&a + 1, 0, 2); assert(a == 0x1000004); }",
         0, "is proved"},
        {"int main() { assert(!getenv(\"HOME\")); }", 0, "an empty environment"},
        {"#include <signal.h>\nint main() { signal(SIGINT, exit); }", 0, "no signal from outside"},
        {"int main() { free(calloc(1UL << 62, 4)); }", 3, "larger than 16 MB"},
        {"int a[4]; int main() { assert(a + rand() % 20 - a != 10); }", 3, "outside its object"},
        {"int main() { int n = 4 + rand() % 3 * 4, *a = malloc(n), b[3];\n"
         " memset(a, -1, n); memcpy(b, a, n); assert(*b == -1 && !memcmp(a, b, n)); }",
         0, "is proved"},
        {"int main() { assert(atoi(\" -12x\") == -12 && __builtin_popcount(rand() % 8) < 4); }", 0,
         "is proved"},
        {"int main() { char *p = 0; p += rand() % 8; assert(!p); }", 1, "assertion"},
        {"int main() { unsigned a = -1; assert(*(int *)&a > 0); }", 1, "assertion"},
        {"int main() { int a = 1; assert(a && *(char *)&a); }", 3, "the memory at `"},
    };
    check_rows(rows, COUNT_OF(rows), "--engine pushdown --no-replay");
}

Test(pushdown_kinds, a_function_gets_the_arguments_that_are_documented) {
    static const Row rows[] = {
        {"struct s { int data[8], count; char *name; };\n"
         "void f(struct s *s) { if (s) s->data[s->count] = 1; }",
         1, "out of bounds"},
        {"void f(int *out, int numerator) { assert(numerator < 9); }", 1, "numerator = "},
        {"void f(char *s, int maxLen) {}", 0, "`maxLen` only from 0 to 4"},
        {"void f(char *s, int n) { assert(s); }", 1, "s = NULL, n = 0"},
        {"void f(unsigned char *u, char *s) { assert(!s || *s >= 0); }", 1, "assertion"},
        {"int f(int a[4]) { return a ? a[3] : 0; }", 0, "`f` is proved"},
        {"int f(int a[4]) { return a ? a[4] : 0; }", 1, "out of bounds"},
        {"void f(void *p) { assert(!p); }", 1, "assertion"},
        {"void f(void (*then)(void)) { assert(!then); }", 0, "only null for the callback `then`"},
        {"struct s { int n, d[]; }; int f(struct s *s) { return s && s->n ? s->d[s->n - 1] : 0; }",
         0, "`f` is proved"},
        {"int f(int calloc, int *p) { return p ? *p : calloc; }", 0, "`f` is proved"},
    };
    check_rows(rows, COUNT_OF(rows), "--function f --no-replay");
}

Test(pushdown_kinds, an_overrun_of_an_argument_is_confirmed) {
    write_program("p.c", "int f(int *a, int n) { return n ? a[n] : 0; }");
    cr_assert_eq(json_length(confirmed_results(run_verify("p.c --function f").output)), 1);
}

Test(pushdown_kinds, a_stop_on_the_line_of_an_atomic_load_is_replayed) {
    write_program(
        "p.c",
        "_Atomic int busy; int inside;\n"
        "void *enter(void *a) { if (!busy) { assert(++inside == 1); inside--; } return a; }\n"
        "int main() { pthread_t t; pthread_create(&t, 0, enter, 0); enter(0); pthread_join(t, 0); "
        "}");
    cr_assert_eq(json_length(confirmed_results(run_verify("p.c --engine pushdown").output)), 1);
}
