#include "analyzer/ir/ir.h"

#include "base/text.h"

const char *operator_spelling(Operator operation) {
    static const char *const spellings[] = {
        "+",  "-",  "*", "/",  "%", "&",  "|", "^", "<<",   ">>",
        "==", "!=", "<", "<=", ">", ">=", "-", "~", "nand", "exchange"};
    return spellings[operation];
}

const Function *program_find_function(const Program *program, const char *name) {
    const Function *declared = NULL;
    vec_each(function, &program->functions) {
        if (same_string(function->name, name)) {
            if (function->is_defined) {
                return function;
            }
            declared = declared ? declared : function;
        }
    }
    return declared;
}

uint64_t function_count_unknown(const Function *function) {
    uint64_t count = 0;
    vec_each(block, &function->blocks) {
        vec_each(instruction, &block->instructions) {
            count += instruction->opcode == OP_UNKNOWN;
        }
    }
    return count;
}
