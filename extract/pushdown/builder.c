#include "extract/pushdown/builder.h"

#include "base/hash.h"
#include "base/text.h"
#include "extract/pushdown/memory.h"

uint32_t new_point(Builder *builder) {
    vec_push(builder->arena, &builder->system->points, (Point){builder->strand});
    return builder->system->points.count - 1;
}

uint32_t new_variable(Builder *builder, VariableScope scope, uint64_t key, const char *name) {
    return variable_add(builder->system, (Variable){scope, builder->strand, key, name,
                                                    .is_repeated = builder->is_in_callee});
}

uint32_t new_region(Builder *builder, RegionKind kind, uint64_t key, const char *name,
                    int64_t size) {
    Region region = {kind, key, name, builder->strand, size, NOWHERE, builder->is_in_callee};
    if (kind == REGION_STACK || kind == REGION_HEAP) {
        region.life = new_variable(builder, SCOPE_SHARED, hash_combine(key, UINT64_MAX), NULL);
        builder->system->variables.items[region.life].is_life = true;
    }
    vec_push(builder->arena, &builder->system->regions, region);
    return builder->system->regions.count - 1;
}

static ModelSite describe_site(const Builder *builder, const Instruction *instruction) {
    const Function *function = builder->activation->function;
    ModelSite site = {instruction->at.file ? instruction->at : function->at, function->name,
                      instruction->spelling};
    const Function *callee =
        instruction->opcode == OP_CALL ? call_target(builder->program, instruction) : NULL;
    if (callee && !callee->is_defined) {
        CallKind kind = library_call_find(library_call_name(callee), &(StringVec){0})->kind;
        site.object = kind == CALL_ASSERT_FAIL
                          ? call_asserted_text(builder->program, function, instruction)
                          : call_argument_name(instruction, builder->subject);
        site.mutex = kind == CALL_WAIT ? call_argument_name(instruction, 1) : NULL;
    }
    return site;
}

uint32_t site_here(Builder *builder) {
    Model *model = &builder->system->model;
    if (!builder->instruction || builder->activation->site) {
        return builder->instruction ? builder->activation->site : 0;
    }
    uint32_t site =
        int_map_get_or_put(builder->arena, &builder->site_of,
                           (uintptr_t)builder->instruction + builder->subject, model->sites.count);
    if (site == model->sites.count) {
        vec_push(builder->arena, &model->sites, describe_site(builder, builder->instruction));
    }
    return site;
}

void note_bound(Builder *builder, const char *bound) {
    if (!strings_contain(&builder->system->model.bounds, bound)) {
        vec_push(builder->arena, &builder->system->model.bounds, bound);
    }
}

void draft_begin(Builder *builder, uint32_t point) {
    builder->draft = (Move){MOVE_STEP, point, NOWHERE, NOWHERE, number(builder, 1)};
    builder->is_open = builder->is_fresh = true;
}

void draft_resume(Builder *builder, const Move *draft) {
    Move copy = {MOVE_STEP, draft->from, NOWHERE, NOWHERE, draft->guard};
    vec_append(builder->arena, &copy.assignments, &draft->assignments);
    vec_append(builder->arena, &copy.acts, &draft->acts);
    vec_append(builder->arena, &copy.lines, &draft->lines);
    builder->draft = copy;
    builder->is_open = true;
    builder->is_fresh = false;
}

Fork draft_fork(Builder *builder, const Expr *condition) {
    Fork fork = {builder->draft, condition};
    draft_resume(builder, &fork.draft);
    draft_require(builder, condition);
    return fork;
}

void draft_otherwise(Builder *builder, const Fork *fork) {
    draft_resume(builder, &fork->draft);
    draft_require(builder, expr_not(builder->exprs, fork->condition));
}

void draft_go(Builder *builder, uint32_t point) {
    builder->draft.to = point;
    if (builder->is_open && !expr_is_number(builder->draft.guard, 0)) {
        vec_push(builder->arena, &builder->system->moves, builder->draft);
    }
    builder->is_open = builder->is_fresh = false;
}

void draft_flush(Builder *builder) {
    const Move *draft = &builder->draft;
    if (builder->is_fresh && expr_is_number(draft->guard, 1) && !draft->assignments.count &&
        !draft->acts.count && !builder->system->points.items[draft->from].awaits) {
        return;
    }
    uint32_t point = new_point(builder);
    draft_go(builder, point);
    draft_begin(builder, point);
}

Point *draft_pause(Builder *builder, int awaits) {
    draft_flush(builder);
    uint32_t site = site_here(builder);
    Point *point = &builder->system->points.items[builder->draft.from];
    point->site = site;
    point->awaits = awaits;
    return point;
}

static Assignment *pending(const Builder *builder, uint32_t variable) {
    vec_each(assignment, &builder->draft.assignments) {
        if (assignment->variable == variable) {
            return assignment;
        }
    }
    return NULL;
}

const Expr *draft_value(Builder *builder, uint32_t variable) {
    const Assignment *assignment = pending(builder, variable);
    return assignment ? assignment->value : expr_variable(builder->exprs, variable);
}

static bool mentions(const Expr *expr, uint32_t variable, unsigned depth) {
    if (!expr || !depth || expr->kind == EXPR_VARIABLE) {
        return expr && depth && expr->number == variable;
    }
    return mentions(expr->operands[0], variable, depth - 1) ||
           mentions(expr->operands[1], variable, depth - 1);
}

void draft_put(Builder *builder, uint32_t variable, const Expr *value) {
    static const unsigned depth = 6;
    Assignment assignment = {variable, .value = value, mentions(value, variable, depth)};
    if (pending(builder, variable)) {
        *pending(builder, variable) = assignment;
    } else {
        vec_push(builder->arena, &builder->draft.assignments, assignment);
    }
}

void draft_require(Builder *builder, const Expr *condition) {
    builder->draft.guard = expr_and(builder->exprs, builder->draft.guard, condition);
}

void draft_act(Builder *builder, int did, const Expr *value) {
    vec_push(builder->arena, &builder->draft.acts, (Act){did, site_here(builder), value});
}

void draft_end_if(Builder *builder, const Expr *condition, Move ending) {
    const Move *draft = &builder->draft;
    ending.from = draft->from;
    ending.to = ending.back = NOWHERE;
    ending.guard = expr_and(builder->exprs, draft->guard, condition);
    if (builder->is_open && !expr_is_number(ending.guard, 0)) {
        ending.site = site_here(builder);
        vec_append(builder->arena, &ending.acts, &draft->acts);
        vec_append(builder->arena, &ending.lines, &draft->lines);
        vec_push(builder->arena, &builder->system->moves, ending);
        builder->is_fresh = false;
    }
    draft_require(builder, expr_not(builder->exprs, condition));
}

void draft_fault_if(Builder *builder, const Expr *condition, int fault) {
    draft_end_if(builder, condition, (Move){MOVE_FAULT, .fault = number(builder, fault)});
}

void draft_give_up(Builder *builder, const char *limit) {
    draft_end_if(builder, number(builder, 1), (Move){MOVE_LIMIT, .limit = limit});
}
