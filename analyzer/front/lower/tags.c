// Struct, union and enum specifiers.
#include "analyzer/front/limits.h"
#include "analyzer/front/lower/layout.h"
#include "analyzer/front/lower/lowering.h"

typedef struct {
    Record *record;
    Vec(LayoutRequest) requests;
    uint64_t bytes;
} Members;

static Meaning new_record(Lowering *lowering, const Specifiers *specifiers) {
    Record *record = arena_new(lowering->keep, Record);
    record->index = lowering->module->records.count;
    record->is_union = specifiers->base == TOKEN_UNION;
    if (specifiers->name) {
        record->tag = kept_name(lowering, specifiers->name);
        record->name = arena_printf(lowering->keep, "%s %s", record->is_union ? "union" : "struct",
                                    record->tag);
    }
    vec_push(lowering->keep, &lowering->module->records, record);
    Meaning meaning = {
        .kind = MEANS_TYPE,
        .record = record,
        .type = make_type(lowering->types, &(Type){.kind = TYPE_RECORD, .record = record})};
    if (specifiers->name) {
        scope_declare(lowering->scopes, SPACE_TAG, name_number(lowering, specifiers->name),
                      meaning);
    }
    return meaning;
}

static uint8_t read_width(Lowering *lowering, const Declared *member) {
    Value width = int_value(lowering->builder, 1);
    lower_integer_constant(lowering, member->initializer, &width);
    if (!type_is_integer(member->type) || (uint64_t)width.integer > 8 * member->type->size) {
        reject(lowering, "a bit-field's width does not fit its type");
    }
    return (uint8_t)width.integer;
}

static void add_member(Lowering *lowering, Members *members, const Declared *member) {
    Record *record = members->record;
    const Type *type = member->type;
    if (!type_is_complete(type_innermost(type)) && lowering->lacks_headers) {
        type = lowering->types->opaque;
    }
    if (!type_is_complete(type_innermost(type)) || type->kind == TYPE_FUNCTION) {
        reject(lowering, "a member has an incomplete type");
    }
    if (type_is_variable(type)) {
        reject(lowering, "members of variable length are not supported");
    }
    Field field = {
        .name = member->name ? kept_name(lowering, member->name) : NULL,
        .type = type,
        .owner = record,
        .index = record->fields.count,
        .is_bit_field = member->initializer != NULL,
        .bit_width = member->initializer ? read_width(lowering, member) : 0,
        .attributes = member->attributes.list,
        .at = origin_location(lowering->origins,
                              member->name ? one_token(member->name) : lowering->builder->here),
    };
    members->bytes += type_size(type);
    if (members->bytes > MOST_OBJECT_SIZE) {
        reject(lowering, "a struct is too large");
    }
    record->depth = type_depth(type) >= record->depth ? type_depth(type) + 1 : record->depth;
    vec_push(lowering->keep, &record->fields, field);
    vec_push(lowering->scratch, &members->requests,
             (LayoutRequest){has_attribute(&member->attributes, "packed"),
                             member->attributes.alignment});
}

static void add_members(Lowering *lowering, Members *members, const Node *declaration) {
    const Specifiers *specifiers = specifiers_of(declaration);
    const Type *base = specified_type(lowering, specifiers, false);
    for (uint32_t i = 1; i < declaration->count; i++) {
        Declared member = read_declarator(lowering, specifiers, base, declaration->children[i]);
        bool is_anonymous =
            member.type->kind == TYPE_RECORD && specifiers->body && !specifiers->name;
        if (member.name || member.initializer || is_anonymous) {
            add_member(lowering, members, &member);
        }
    }
}

static void define_record(Lowering *lowering, Record *record, const Specifiers *specifiers) {
    const Node *body = specifiers->body->block;
    Members members = {.record = record};
    record->fields.count = 0; // An earlier definition may have been rejected halfway.
    for (uint32_t i = 0; i < body->count; i++) {
        add_members(lowering, &members, body->children[i]);
    }
    if (record->is_complete || record->fields.count != members.requests.count) {
        reject(lowering, "`%s` is defined inside itself", record->name);
    }
    Attributes attributes = {0};
    read_attributes(lowering, specifiers->tag_attributes, &attributes);
    uint32_t pack = lowering->stream->tokens.items[specifiers->base_token].pack;
    lay_out_record(record, members.requests.items,
                   (LayoutRequest){has_attribute(&attributes, "packed"), attributes.alignment},
                   pack ? pack : lowering->types->target->pack);
    record->is_transparent = record->is_union && has_attribute(&attributes, "transparent_union");
    record->attributes = attributes.list;
    record->at = origin_location(
        lowering->origins, one_token(specifiers->name ? specifiers->name : specifiers->base_token));
}

static const Type *record_type(Lowering *lowering, const Specifiers *specifiers,
                               const Meaning *known, bool stands_alone) {
    bool declares = specifiers->body || stands_alone;
    bool is_same = known && known->record && (!declares || known->depth == lowering->scopes->depth);
    if (is_same && specifiers->body && known->record->is_complete) {
        reject(lowering, "`%s` is defined twice", known->record->name);
    }
    Meaning meaning = is_same ? *known : new_record(lowering, specifiers);
    if (specifiers->body) {
        define_record(lowering, meaning.record, specifiers);
    }
    return meaning.type;
}

typedef struct {
    int64_t least;
    uint64_t greatest;
    Vec(Meaning *) wide; // The enumerators that are no `int`.
} Enumerators;

static bool fits(const Type *type, int64_t least, uint64_t greatest) {
    uint64_t most = UINT64_MAX >> (64 - 8 * type->size + type->is_signed);
    return greatest <= most && (least >= 0 || (uint64_t)~least <= most);
}

static Enumerators read_enumerators(Lowering *lowering, const Node *body) {
    Enumerators all = {0};
    Value next = integer_value(basic(lowering, BASIC_LONG_LONG), 0);
    for (uint32_t i = 0; i < body->count; i++) {
        const Node *name = body->children[i]->children[1];
        if (name->kind == NODE_INITIALIZED) {
            lower_integer_constant(lowering, name->children[1], &next);
            name = name->children[0];
        }
        bool is_negative = next.type->is_signed && next.integer < 0;
        int64_t least = is_negative ? next.integer : 0;
        uint64_t greatest = is_negative ? 0 : (uint64_t)next.integer;
        bool is_int = fits(basic(lowering, BASIC_INT), least, greatest);
        Meaning *meaning = scope_declare(
            lowering->scopes, SPACE_ORDINARY, name_number(lowering, name->piece->token),
            (Meaning){.kind = MEANS_CONSTANT,
                      .type = is_int ? basic(lowering, BASIC_INT) : next.type,
                      .constant = next.integer});
        if (!is_int) {
            vec_push(lowering->scratch, &all.wide, meaning);
        }
        all.least = least < all.least ? least : all.least;
        all.greatest = greatest > all.greatest ? greatest : all.greatest;
        next =
            integer_value(basic(lowering, is_negative ? BASIC_LONG_LONG : BASIC_UNSIGNED_LONG_LONG),
                          (int64_t)((uint64_t)next.integer + 1));
    }
    return all;
}

static const Type *define_enum(Lowering *lowering, const Specifiers *specifiers,
                               const Type *underlying) {
    Enumerators all = read_enumerators(lowering, specifiers->body->block);
    Attributes attributes = {0};
    read_attributes(lowering, specifiers->tag_attributes, &attributes);
    uint64_t size =
        lowering->types->target->short_enums || has_attribute(&attributes, "packed") ? 1 : 4;
    while (size < 8 &&
           !fits(integer_of_size(lowering->types, size, all.least < 0), all.least, all.greatest)) {
        size *= 2;
    }
    const Type *type =
        underlying
            ? underlying
            : attributed_type(lowering, integer_of_size(lowering->types, size, all.least < 0),
                              &attributes);
    if (!type_is_integer(type)) {
        reject(lowering, "an enum's type is no integer");
    }
    vec_each(meaning, &all.wide) {
        (*meaning)->type = type;
    }
    return type;
}

const Type *tagged_type(Lowering *lowering, const Specifiers *specifiers, bool stands_alone) {
    uint32_t tag = name_number(lowering, specifiers->name);
    const Meaning *known = specifiers->name ? scope_find(lowering->scopes, SPACE_TAG, tag) : NULL;
    if (specifiers->base != TOKEN_ENUM) {
        return record_type(lowering, specifiers, known, stands_alone);
    }
    const Type *underlying =
        specifiers->underlying ? specified_type(lowering, specifiers->underlying, false) : NULL;
    if (!specifiers->body) {
        return underlying ? underlying : known ? known->type : basic(lowering, BASIC_UNSIGNED);
    }
    const Type *type = define_enum(lowering, specifiers, underlying);
    if (specifiers->name) {
        type = make_alias(
            lowering->types, type,
            arena_printf(lowering->keep, "enum %s", kept_name(lowering, specifiers->name)));
        scope_declare(lowering->scopes, SPACE_TAG, tag,
                      (Meaning){.kind = MEANS_TYPE, .type = type});
    }
    return type;
}

static Record *unnamed_record(const Lowering *lowering, const Type *type) {
    while (type->target) {
        type = type->target;
    }
    return type->record && !type->record->name
               ? lowering->module->records.items[type->record->index]
               : NULL;
}

void name_record(Lowering *lowering, const Type *type, const char *name) {
    Record *record = unnamed_record(lowering, type);
    if (record) {
        record->name = name;
    }
}

void name_remaining_records(Lowering *lowering) {
    vec_each(outer, &lowering->module->records) {
        if (!(*outer)->name) {
            (*outer)->name = (*outer)->is_union ? "(anonymous union)" : "(anonymous struct)";
        }
        vec_each(field, &(*outer)->fields) {
            Record *inner = unnamed_record(lowering, field->type);
            if (inner) {
                inner->name = field_full_name(lowering->keep, field);
            }
        }
    }
}
