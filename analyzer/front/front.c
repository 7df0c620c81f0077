#include "analyzer/front/front.h"

#include <assert.h>

#include "analyzer/front/cache/codec.h"
#include "analyzer/front/link/link.h"
#include "analyzer/front/link/programs.h"
#include "analyzer/front/units.h"
#include "analyzer/ir/normalize.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MOST_NAMED_PROGRAMS = 8
};

// Linking takes a module apart. So it goes to the first program that needs it, and the others
// borrow copies.
typedef struct {
    const Project *project;
    Report *report;
    Module *modules;
    FileContents *copies; // Encoded, for each module that several programs need.
    bool *is_taken;
} Stock;

static void count_program(Report *report, const Program *program, const Module *modules) {
    uint64_t defined = 0;
    uint64_t unknown = 0;
    vec_each(function, &program->functions) {
        if (!modules[function->unit].is_borrowed) {
            defined += function->is_defined;
            unknown += function_count_unknown(function);
        }
    }
    report_count(report, "functions", defined);
    report_count(report, "unknownInstructions", unknown);
}

static void finish_program(Arena *arena, Module *modules, Program *program, Report *report) {
    link_modules(arena, modules, program->units.count, program);
    program_mark_taken_addresses(program);
    count_program(report, program, modules);
}

bool front_load(const Project *project, const FrontOptions *options, Program *program,
                Report *report, Error *error) {
    Module *modules = units_load(project, options, report, error);
    if (!modules) {
        return false;
    }
    *program = (Program){0};
    vec_each(unit, &project->units) {
        vec_push(report->arena, &program->units, unit->path);
    }
    finish_program(report->arena, modules, program, report);
    return true;
}

static void copy_shared_modules(Stock *stock, Arena *scratch, const ProgramPlanVec *plans) {
    uint32_t *users = arena_array(scratch, uint32_t, stock->project->units.count);
    vec_each(plan, plans) {
        vec_each(unit, &plan->units) {
            if (++users[*unit] == 2) {
                stock->copies[*unit] = module_encode(stock->report->arena, &stock->modules[*unit]);
            }
        }
    }
}

static Module take_module(Stock *stock, Arena *arena, uint32_t unit) {
    Module module = stock->modules[unit];
    if (stock->is_taken[unit]) {
        module.is_borrowed = module_decode(arena, stock->copies[unit], &module);
        assert(module.is_borrowed);
    }
    stock->is_taken[unit] = true;
    return module;
}

static Program link_program(Stock *stock, Arena *arena, const ProgramPlan *plan) {
    Program program = {0};
    Module *modules = arena_array(arena, Module, plan->units.count);
    vec_each(unit, &plan->units) {
        modules[program.units.count] = take_module(stock, arena, *unit);
        vec_push(arena, &program.units, stock->project->units.items[*unit].path);
    }
    finish_program(arena, modules, &program, stock->report);
    // What a library borrows is no part of its interface.
    vec_each(function, &program.functions) {
        if (plan->is_library && function->is_defined && modules[function->unit].is_borrowed) {
            function->linkage = LINKAGE_INTERNAL;
        }
    }
    return program;
}

static const char *name_of(Arena *arena, const Project *project, const ProgramPlan *plan) {
    const char *file = path_for_display(arena, project->units.items[plan->main_unit].path);
    return plan->is_library
               ? arena_printf(arena, "the files that no `main` needs, such as %s", file)
               : file;
}

static void note_programs(Report *report, Arena *scratch, const Project *project,
                          const ProgramPlanVec *plans) {
    StringVec names = {0};
    for (uint32_t i = 0; i < plans->count && i < MOST_NAMED_PROGRAMS; i++) {
        vec_push(scratch, &names, name_of(scratch, project, &plans->items[i]));
    }
    report_notice(report, NOTICE_NOTE, NULL, "%s were analysed apart: %s%s",
                  counted(scratch, plans->count, "program"), strings_join(scratch, &names, ", "),
                  plans->count > MOST_NAMED_PROGRAMS ? ", and more" : "");
}

bool front_visit_programs(const Project *project, const FrontOptions *options,
                          ProgramVisitor *visit, void *context, Report *report, Error *error) {
    Module *modules = units_load(project, options, report, error);
    if (!modules) {
        return false;
    }
    Arena *scratch = arena_create();
    uint32_t count = project->units.count;
    Stock stock = {project, report, modules, arena_array(scratch, FileContents, count),
                   arena_array(scratch, bool, count)};
    ProgramPlanVec plans = programs_plan(scratch, &project->units, modules);
    copy_shared_modules(&stock, scratch, &plans);
    if (plans.count > 1) {
        note_programs(report, scratch, project, &plans);
    }
    vec_each(plan, &plans) {
        Arena *arena = arena_create();
        Program program = link_program(&stock, arena, plan);
        program.name = plans.count > 1 ? name_of(report->arena, project, plan) : NULL;
        visit(context, &program);
        arena_destroy(arena);
    }
    arena_destroy(scratch);
    return true;
}
