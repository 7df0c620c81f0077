#include "analyzer/front/lower/lower.h"

#include "analyzer/front/limits.h"
#include "analyzer/front/lower/lowering.h"

#define NO_FUNCTION UINT32_MAX

// One declaration at file scope. This outlives the jump that a rejection makes.
typedef struct {
    const External *external;
    Builder builder;
    Failure failure;
    FunctionId function;
} Reading;

const char *kept_name(Lowering *lowering, uint32_t token) {
    const char **kept = &lowering->kept_names[name_number(lowering, token)];
    if (!*kept) {
        *kept = arena_strdup(lowering->keep, token_name(lowering->stream, token));
    }
    return *kept;
}

static bool try_external(Lowering *lowering, Parser *parser, Reading *reading) {
    const External *external = reading->external;
    if (setjmp(reading->failure.escape) != 0) {
        return false;
    }
    if (external->fault) {
        give_up(&reading->failure, external->fault_token, "%s", external->fault);
    }
    const Node *block =
        parse_external(parser, lowering->scratch, lowering->stream, external, &reading->failure);
    for (uint32_t i = 0; i < block->count; i++) {
        if (block->children[i]->kind == NODE_DEFINITION) {
            lower_definition(lowering, block->children[i], &reading->function);
        } else {
            lower_declaration(lowering, block->children[i]);
        }
    }
    return true;
}

// Keeps the name of a function whose definition was not read as far as its body.
static FunctionId declare_unread(Lowering *lowering, const External *external) {
    const Meaning *known = lowering->linked[name_number(lowering, external->name)];
    if (known) {
        return (FunctionId){known->kind == MEANS_FUNCTION ? known->index : NO_FUNCTION};
    }
    const Type *type = make_type(lowering->types,
                                 &(Type){.kind = TYPE_FUNCTION, .target = lowering->types->opaque});
    FunctionId id = declare_implicitly(lowering, external->name, type);
    for (uint32_t token = external->range.first; token < external->name; token++) {
        if (token_kind(lowering->stream, token) == TOKEN_STATIC) {
            lowering->module->functions.items[id.index].linkage = LINKAGE_INTERNAL;
        }
    }
    scope_declare(lowering->scopes, SPACE_ORDINARY, name_number(lowering, external->name),
                  (Meaning){.kind = MEANS_FUNCTION, .index = id.index});
    return id;
}

static void mark_skipped(Lowering *lowering, const Reading *reading) {
    FunctionId id = reading->function;
    if (id.index == NO_FUNCTION && reading->external->is_function && reading->external->name) {
        id = declare_unread(lowering, reading->external);
    }
    if (id.index != NO_FUNCTION) {
        Function *function = &lowering->module->functions.items[id.index];
        function->is_skipped = !function->is_defined;
    }
}

static void add_notice(Lowering *lowering, const Reading *reading) {
    const External *external = reading->external;
    const char *what = external->is_function ? "a function" : "a declaration";
    if (external->name) {
        what = arena_printf(lowering->scratch,
                            external->is_function ? "function `%s`" : "the declaration of `%s`",
                            token_name(lowering->stream, external->name));
    }
    Location at = origin_location(
        lowering->origins,
        one_token(reading->failure.token ? reading->failure.token : external->range.first));
    vec_push(lowering->keep, &lowering->module->notices,
             (Notice){NOTICE_SKIPPED, at,
                      arena_printf(lowering->keep, "%s was skipped: %s", what,
                                   reading->failure.reason)});
}

// Returns whether the declaration was lowered.
static bool lower_external(Lowering *lowering, Parser *parser, const External *external) {
    lowering->scratch = arena_create();
    lowering->body = (Body){0};
    Reading *reading = arena_new(lowering->scratch, Reading);
    reading->external = external;
    reading->builder = builder_create(lowering->scratch, lowering->types, lowering->origins,
                                      one_token(external->range.first));
    reading->function.index = NO_FUNCTION;
    lowering->builder = &reading->builder;
    lowering->failure = &reading->failure;
    bool is_lowered = try_external(lowering, parser, reading);
    if (!is_lowered) {
        while (lowering->scopes->depth > 0) {
            scope_close(lowering->scopes);
        }
        mark_skipped(lowering, reading);
        if (lowering->module->notices.count < MOST_PROBLEMS) {
            add_notice(lowering, reading);
        }
    }
    arena_destroy(lowering->scratch);
    return is_lowered;
}

static void complete_globals(Lowering *lowering) {
    vec_each(global, &lowering->module->globals) {
        if (global->is_tentative && global->type->kind == TYPE_ARRAY &&
            !type_is_complete(global->type)) {
            global->type = make_array(lowering->types, global->type->target, LENGTH_FIXED, 1);
        }
        uint32_t natural = type_alignment(global->type);
        global->alignment = global->alignment > natural ? global->alignment : natural;
    }
}

void lower_unit(Arena *keep, Arena *scratch, const UnitSyntax *syntax, Module *module) {
    uint32_t name_count = syntax->stream->names.count;
    Types types = types_create(keep, scratch, syntax->target);
    Scopes scopes = scopes_create(scratch, name_count);
    Lowering lowering = {
        .keep = keep,
        .stream = syntax->stream,
        .origins = syntax->origins,
        .module = module,
        .lacks_headers = syntax->lacks_headers,
        .types = &types,
        .scopes = &scopes,
        .linked = arena_array(scratch, Meaning *, name_count),
        .kept_names = arena_array(scratch, const char *, name_count),
    };
    uint32_t unnamed_problems = 0;
    vec_each(external, syntax->externals) {
        bool is_full = module->notices.count >= MOST_PROBLEMS;
        if (external->is_needed && !lower_external(&lowering, syntax->parser, external)) {
            unnamed_problems += is_full;
        }
    }
    if (unnamed_problems) {
        Location at = {.file = vec_last(&module->notices).at.file};
        vec_push(keep, &module->notices,
                 (Notice){NOTICE_SKIPPED, at,
                          arena_printf(keep, "%s could not be read either",
                                       counted(scratch, unnamed_problems, "more declaration"))});
    }
    complete_globals(&lowering);
    name_remaining_records(&lowering);
    module->record_types = types.record_types;
}
