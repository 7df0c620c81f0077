#include "core/cycle_wording.h"

#include "base/text.h"

static const char *function_or_main(const Side *side) {
    return side_function(side) ? side_function(side) : "main";
}

static void word_starvation(Arena *arena, Finding *finding) {
    const Side *starved = &finding->sides.items[0];
    const Side *served = &finding->sides.items[1];
    finding->subject = function_or_main(starved);
    finding->message = arena_printf(
        arena, "thread %s never gets past `%s` in `%s`, while %s goes round for ever in `%s`",
        starved->thread, starved->object ? starved->object : "its wait", function_or_main(starved),
        served->thread, function_or_main(served));
}

void finding_word_cycle(Arena *arena, Finding *finding) {
    if (finding->rule == RULE_STARVATION) {
        word_starvation(arena, finding);
        return;
    }
    StringVec threads = {0};
    StringVec functions = {0};
    vec_each(side, &finding->sides) {
        vec_push(arena, &threads, side->thread);
        if (!strings_contain(&functions, function_or_main(side))) {
            vec_push(arena, &functions, function_or_main(side));
        }
    }
    vec_sort(&functions, compare_strings);
    finding->subject = strings_join(arena, &functions, ", ");
    finding->message = arena_printf(
        arena, "%s %s round for ever in `%s`, and %s anywhere",
        strings_join(arena, &threads, " and "), threads.count > 1 ? "go" : "goes",
        strings_join(arena, &functions, "` and `"), threads.count > 1 ? "none gets" : "never gets");
}
