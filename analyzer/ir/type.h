// C's types, with their exact layout on the unit's target.
//
// Invariant: in a linked Program, a struct or union is one Record however many units declare it, so
// Records and Fields can be compared by address. Types can't: use type_same. An enum is its integer
// type.
#pragma once

#include <stdbool.h>

#include "base/vec.h"
#include "core/location.h"

typedef struct Type Type;
typedef struct Record Record;

// A GNU or C23 attribute of a declaration.
typedef struct {
    const char *name;    // Without surrounding underscores: "guarded_by".
    StringVec arguments; // Each as its tokens spell it: "&queue->lock".
    // Of a function's annotation that has arguments: the names that those know the parameters by,
    // with NULL for an unnamed one. For a defined function they are the definition's own.
    StringVec parameters;
} Attribute;

typedef Vec(Attribute) AttributeVec;

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_COMPLEX, // Of `target`.
    TYPE_VECTOR,  // GNU's: `length` lanes of `target`.
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
    TYPE_VA_LIST, // Opaque; only the OP_VA_ instructions look inside.
} TypeKind;

typedef enum {
    QUALIFIER_CONST = 1,
    QUALIFIER_VOLATILE = 2,
    QUALIFIER_ATOMIC = 4,
} Qualifier;

typedef enum {
    LENGTH_FIXED,
    LENGTH_UNKNOWN,  // `[]`, as of a flexible array member.
    LENGTH_VARIABLE, // Known only at run time; the lowering spells out all arithmetic on it.
} LengthKind;

typedef Vec(const Type *) TypeVec;

struct Type {
    TypeKind kind;
    uint8_t qualifiers;
    uint8_t rank;   // Orders the integer types among themselves, and the floating ones.
    uint16_t depth; // How deeply other types nest in it. Front ends bound this.
    bool is_signed;
    bool is_variadic, has_prototype; // Of a function.
    LengthKind length_kind;
    uint32_t alignment;   // Read these two through type_alignment and type_size.
    uint64_t size;        //
    uint64_t length;      // Of an array or vector.
    uint32_t extent;      // Which run-time length of its function a LENGTH_VARIABLE array has.
    const char *keyword;  // Of a basic type: "unsigned long".
    const Type *target;   // What is pointed to, the element, or the result.
    const Record *record; // NULL unless it is a record.
    TypeVec parameters;
    const char *alias;   // The typedef name that the type was written with, or NULL.
    const Type *aliased; // What that name stands for, which may have an alias of its own.
};

typedef struct {
    const char *name; // NULL for an anonymous struct or union, and for an unnamed bit-field.
    const Type *type;
    const Record *owner;
    uint32_t index;  // In the owner's fields.
    uint64_t offset; // In bytes. Of a bit-field: the byte that holds its lowest bit.
    bool is_bit_field;
    uint8_t bit_offset; // 0 to 7, from that byte's lowest bit.
    uint8_t bit_width;
    AttributeVec attributes;
    Location at;
} Field;

struct Record {
    uint32_t index; // In Program.records.
    bool is_union, is_complete;
    bool is_transparent; // A union that is passed as its first member.
    const char *tag;     // May be NULL.
    // What a user calls it: "struct ring", or for want of a tag its typedef name, or the member or
    // variable that it was declared for ("struct ring.stats"). An anonymous member's record has the
    // name of the record around it. Never NULL.
    const char *name;
    Vec(Field) fields;
    uint64_t size;
    uint32_t alignment;
    uint16_t depth; // Of its deepest member's type, plus one.
    AttributeVec attributes;
    Location at;
};

// 0 for a type that is incomplete, or whose size is known only at run time.
uint64_t type_size(const Type *type);
uint32_t type_alignment(const Type *type);
// The type of an array's innermost elements; any other type is its own.
const Type *type_innermost(const Type *type);
// The record that the type is, or is an array of; else NULL, as for NULL.
const Record *type_record(const Type *type);

bool type_is_integer(const Type *type); // _Bool is one.
bool type_is_arithmetic(const Type *type);
bool type_is_scalar(const Type *type);
// Whether the size is known only at run time.
bool type_is_variable(const Type *type);
// Whether the two are compatible, leaving aside all qualifiers and typedef names.
bool type_same(const Type *left, const Type *right);
// Whether the type was written with this typedef name, directly or through other typedefs.
bool type_has_alias(const Type *type, const char *alias);
// As a user would write it in a cast: "struct ring *", "pthread_mutex_t".
const char *type_spelling(Arena *arena, const Type *type);

// The first field that covers the byte, or NULL. A flexible array covers all that follows it.
const Field *record_field_at(const Record *record, uint64_t offset);
// "struct ring.dropped".
const char *field_full_name(Arena *arena, const Field *field);
// The bytes of the memory location that C11 counts the field as part of. For a bit-field that is
// the whole run of neighbouring bit-fields.
void field_memory_location(const Field *field, uint64_t *offset, uint64_t *size);

const Attribute *attribute_find(const AttributeVec *attributes, const char *name);
