// The blocks of a function in Promela, and the jumps between them.
#include <inttypes.h>

#include "base/bits.h"
#include "extract/promela/writer.h"

// Rounds of loops in one step, after which other threads get a turn.
enum {
    LOOP_FUEL = 200,
    DENSE_LOOP_FUEL = 100000,
};

// No jump may enter or leave a d_step, so a dense loop has labels of its own.
static const char *block_label(Writer *writer, BlockId block) {
    DenseLoop *loop = &writer->dense;
    bool is_known = !loop->body || bits_has(loop->body, block.index);
    vec_each(exit, &loop->exits) {
        is_known |= *exit == block.index;
    }
    if (!is_known) {
        vec_push(arena_of(writer), &loop->exits, block.index);
    }
    return worded(writer, "%s_%u%s%s", routine_of(writer)->name, block.index, loop->body ? "_" : "",
                  loop->body ? loop->end : "");
}

// NULL if C has left the answer in `_choice`.
static const char *case_condition(Writer *writer, Value value, CaseRange range) {
    Arena *arena = arena_of(writer);
    bool has_narrow_ends = type_size(value.type) <= sizeof(int32_t) ||
                           (range.low == (int32_t)range.low && range.high == (int32_t)range.high);
    if (!value_is_narrow(routine_of(writer), value) || !has_narrow_ends) {
        const char *word = c_value(&writer->scope, value);
        say_in_c(writer, "%s_choice = (uint64_t)%s - %" PRIu64 "UL <= %" PRIu64 "UL",
                 writer->scope.owner, word, (uint64_t)range.low,
                 (uint64_t)range.high - (uint64_t)range.low);
        return NULL;
    }
    const char *text = promela_value(&writer->scope, value);
    const char *low = promela_integer(arena, range.low);
    const char *high = promela_integer(arena, range.high);
    return range.low == range.high
               ? worded(writer, "%s == %s", text, low)
               : worded(writer, "%s && %s",
                        promela_operation(arena, OPERATOR_GREATER_EQUAL, value.type, text, low),
                        promela_operation(arena, OPERATOR_LESS_EQUAL, value.type, text, high));
}

static void write_switch(Writer *writer, const Block *block) {
    const Instruction *instruction = writer->instruction;
    Text options = {.arena = arena_of(writer)};
    for (uint32_t i = 1; i < block->successors.count; i++) {
        const char *label = block_label(writer, block->successors.items[i]);
        const char *condition =
            case_condition(writer, instruction->operands[0], instruction->cases[i - 1]);
        if (condition) {
            text_printf(&options, "\n        :: %s -> goto %s", condition, label);
        } else {
            say_alone(writer, "if :: _choice -> _choice = 0; goto %s :: else fi", label);
        }
    }
    say_alone(writer, "if%s\n        :: %sgoto %s\n        fi", text_string(&options),
              options.length ? "else -> " : "", block_label(writer, block->successors.items[0]));
}

// The locals of `main` outlive it, since the process ends with it.
static void write_return(Writer *writer) {
    const Routine *routine = routine_of(writer);
    if (writer->instruction->operand_count && routine->is_result_needed) {
        Destination result = own_variable(writer, "_result", true);
        Value value = writer->instruction->operands[0];
        if (!routine->is_result_wide && promela_can_compute(&writer->scope, value)) {
            say_number(writer, result, promela_value(&writer->scope, value));
        } else {
            say_in_c(writer, "%s = %s", result.c, c_value(&writer->scope, value));
        }
    }
    if (routine->is_main && writer->instruction->operand_count) {
        note_exit_status(writer, writer->instruction->operands[0]);
    }
    if (routine->has_frame &&
        (!routine->is_main || plan_can_call(plan_of(writer), routine, routine))) {
        say_in_c(writer, "model_leave(%s%s_frame)", writer->scope.owner, routine->name);
        say(writer, "%s_frame = 0", routine->name);
    }
    if (routine->function->type->is_variadic) {
        say(writer, "clear_wide(%s_rest)", routine->name);
    }
    clear_dead_cells(writer, NULL);
    say(writer, "tell(DID_RETURN, %u, 0)", writer->site);
    say_alone(writer, "goto %s_end", routine->name);
}

static void write_terminator(Writer *writer, BlockId id) {
    const Block *block = function_block(routine_of(writer)->function, id);
    const BlockId *next = block->successors.items;
    Opcode opcode = writer->instruction->opcode;
    if (plan_unmodelled(plan_of(writer), writer->instruction)) {
        say_fail(writer, "LIMIT_UNMODELLED");
    } else if (opcode == OP_JUMP && (next[0].index != id.index + 1 || writer->dense.body)) {
        say_alone(writer, "goto %s", block_label(writer, next[0]));
    } else if (opcode == OP_BRANCH) {
        say_alone(writer, "if :: %s -> goto %s :: else -> goto %s fi",
                  promela_condition(&writer->scope, writer->instruction->operands[0]),
                  block_label(writer, next[0]), block_label(writer, next[1]));
    } else if (opcode == OP_SWITCH) {
        write_switch(writer, block);
    } else if (opcode == OP_RETURN) {
        write_return(writer);
    } else if (opcode == OP_UNREACHABLE) {
        say_fail(writer, "MODEL_UNREACHABLE");
    }
}

static void write_loop_head(Writer *writer, BlockId id) {
    const BlockFacts *facts = &writer->scope.cells->blocks[id.index];
    if (facts->is_endless && plan_of(writer)->options->checks_liveness) {
        writer->output->has_endless_loop = true;
        say(writer, "serve(%u)", writer->site);
    }
    if (facts->may_spin) {
        clear_dead_cells(writer, writer->live_before);
    }
    if (facts->may_spin && writer->dense.body) {
        say(writer, "_rounds++; _choice = %u", id.index + 1);
        say_jump_if(writer, worded(writer, "_rounds > %d || _is_over", DENSE_LOOP_FUEL),
                    writer->dense.end);
        say(writer, "_choice = 0");
    } else if (facts->may_spin) {
        say(writer, "_fuel++");
        say_turn(writer, "AWAIT_LOOP", worded(writer, "_fuel < %d", LOOP_FUEL));
    }
}

static bool never_returns(const Writer *writer, const Instruction *instruction) {
    const LibraryCall *library =
        plan_named_library_call(plan_of(writer), routine_of(writer), instruction);
    return library && call_never_returns(library->kind);
}

static void write_block(Writer *writer, BlockId id) {
    const Cells *cells = writer->scope.cells;
    const Block *block = function_block(cells->routine->function, id);
    const BlockFacts *facts = &cells->blocks[id.index];
    uint64_t **live = cells_live_in_block(cells, id);
    writer->dirty = bits_create(arena_of(writer), cells->cells.count);
    bits_add_all(writer->dirty, facts->dirty_at_start, cells->cells.count);
    writer->is_open = facts->is_open_at_start;
    if (id.index) {
        say_label(writer, block_label(writer, id));
        writer->live_before = live[0];
        move_to_site(writer, site_of(cells->routine, &block->instructions.items[0]));
        write_loop_head(writer, id);
    }
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        const Instruction *instruction = &block->instructions.items[i];
        if (!cells->routine->is_kept[instruction->index]) {
            continue;
        }
        writer->instruction = instruction;
        writer->live_before = live[i];
        writer->live_after = live[i + 1];
        move_to_site(writer, site_of(cells->routine, instruction));
        if (cells_clears_at(cells, instruction)) {
            clear_dead_cells(writer, live[i]);
        }
        if (opcode_is_terminator(instruction->opcode)) {
            write_terminator(writer, id);
        } else if (instruction->opcode == OP_CALL) {
            write_call(writer, instruction);
        } else {
            write_instruction(writer, instruction);
        }
        if (never_returns(writer, instruction)) {
            return;
        }
        cells_note_assignments(cells, instruction, writer->dirty);
        writer->is_open = cells_is_open_after(cells, instruction, writer->is_open);
    }
}

// The loop is one d_step, which leaves `_choice` saying where to go on: 1 + the number of a block.
// That is outside the loop, or else the head at which it ran out of fuel.
static void write_dense_loop(Writer *writer, BlockId head, const uint64_t *body) {
    const Cells *cells = writer->scope.cells;
    const char *start = block_label(writer, head);
    Text exits = {.arena = arena_of(writer)};
    say_label(writer, start);
    writer->dense = (DenseLoop){body, new_label(writer, "out")};
    writer->needs_d_step = true;
    say(writer, "_rounds = 0");
    for (uint32_t i = head.index + 1; i < cells->routine->function->blocks.count; i++) {
        if (bits_has(body, i) && cells->blocks[i].is_loop_head) {
            say_jump_if(writer, worded(writer, "_choice == %u", i + 1),
                        block_label(writer, (BlockId){i}));
        }
    }
    for (uint32_t i = head.index; i < cells->routine->function->blocks.count; i++) {
        if (bits_has(body, i)) {
            write_block(writer, (BlockId){i});
        }
    }
    DenseLoop loop = writer->dense;
    vec_each(exit, &loop.exits) {
        say_label(writer, block_label(writer, (BlockId){*exit}));
        say(writer, "_choice = %u; goto %s", *exit + 1, loop.end);
        text_printf(&exits, "\n        :: _choice == %u -> _choice = 0; goto %s_%u", *exit + 1,
                    cells->routine->name, *exit);
    }
    say_label(writer, loop.end);
    say(writer, "skip");
    writer->dense = (DenseLoop){0};
    say_alone(writer, "if%s\n        :: %s\n        fi", text_string(&exits),
              exits.length ? "else" : "skip");
    move_to_site(writer,
                 site_of(cells->routine,
                         function_block(cells->routine->function, head)->instructions.items));
    say_turn(writer, "AWAIT_LOOP", NULL);
    say_alone(writer, "goto %s", start);
}

void write_blocks(Writer *writer) {
    const Cells *cells = writer->scope.cells;
    uint32_t count = cells->routine->function->blocks.count;
    uint64_t *written = bits_create(arena_of(writer), count);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t *body = cells->blocks[i].dense_body;
        if (bits_has(written, i)) {
            continue;
        }
        if (body) {
            write_dense_loop(writer, (BlockId){i}, body);
            bits_add_all(written, body, count);
        } else {
            write_block(writer, (BlockId){i});
        }
    }
}
