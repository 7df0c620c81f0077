// Lowers the syntax of one unit to IR.
#pragma once

#include "analyzer/front/module.h"
#include "analyzer/front/syntax/parser.h"

typedef struct {
    const TokenStream *stream;
    const ExternalVec *externals;
    const Target *target;
    Origins *origins;
    Parser *parser;
    bool lacks_headers; // Undeclared names and types are then opaque, not errors.
} UnitSyntax;

// The module lives as long as `keep`. Each declaration that can't be lowered becomes a notice.
void lower_unit(Arena *keep, Arena *scratch, const UnitSyntax *syntax, Module *module);
