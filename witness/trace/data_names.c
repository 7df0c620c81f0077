#include "witness/trace/data_names.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"

enum {
    DEEPEST_TYPE = 32
};

static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

static uint64_t size_of(Dwarf_Die *type) {
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

static bool is_library_object(const char *type_name) {
    static const char *const others[] = {"sem_t", "mtx_t", "cnd_t"};
    bool is_known = type_name && starts_with(type_name, "pthread_");
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        is_known |= same_string(type_name, others[i]);
    }
    return is_known;
}

// Moves `type` and `offset` into the member around the offset.
static bool enter_member(Text *name, Dwarf_Die *type, uint64_t *offset) {
    Dwarf_Die member;
    for (int end = dwarf_child(type, &member); end == 0; end = dwarf_siblingof(&member, &member)) {
        Dwarf_Attribute attribute;
        Dwarf_Word start = 0;
        Dwarf_Die member_type;
        dwarf_formudata(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &start);
        if (dwarf_tag(&member) == DW_TAG_member && !dwarf_hasattr(&member, DW_AT_bit_size) &&
            type_of(&member, &member_type) && *offset - start < size_of(&member_type)) {
            if (dwarf_diename(&member)) {
                text_printf(name, ".%s", dwarf_diename(&member));
            }
            *offset -= start;
            *type = member_type;
            return true;
        }
    }
    return false;
}

static bool enter_element(Text *name, Dwarf_Die *type, uint64_t *offset) {
    Dwarf_Die range;
    bool has_one_dimension = dwarf_child(type, &range) == 0 && dwarf_siblingof(&range, &range) != 0;
    uint64_t size = has_one_dimension && type_of(type, type) ? size_of(type) : 0;
    if (size) {
        text_printf(name, "[%llu]", (unsigned long long)(*offset / size));
        *offset %= size;
    }
    return size != 0;
}

static void add_parts(Text *name, Dwarf_Die type, uint64_t offset, uint64_t size) {
    bool goes_on = true;
    for (int depth = 0; goes_on && depth < DEEPEST_TYPE && size_of(&type) > size; depth++) {
        switch (dwarf_tag(&type)) {
        case DW_TAG_structure_type:
            goes_on = enter_member(name, &type, &offset);
            break;
        case DW_TAG_array_type:
            goes_on = enter_element(name, &type, &offset);
            break;
        case DW_TAG_typedef:
        case DW_TAG_const_type:
        case DW_TAG_volatile_type:
        case DW_TAG_atomic_type:
            goes_on = !is_library_object(dwarf_diename(&type)) && type_of(&type, &type);
            break;
        default:
            goes_on = false;
        }
    }
}

static bool static_address(Dwarf_Die *variable, uint64_t *address) {
    Dwarf_Attribute attribute;
    Dwarf_Attribute indexed;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &operations, &count) !=
            0 ||
        count != 1) {
        return false;
    }
    *address = operations[0].number;
    return operations[0].atom == DW_OP_addr ||
           (operations[0].atom == DW_OP_addrx &&
            dwarf_getlocation_attr(&attribute, operations, &indexed) == 0 &&
            dwarf_formaddr(&indexed, address) == 0);
}

const char *data_name_in(Arena *arena, Dwarf_Die *scope, uint64_t address, uint64_t size) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        uint64_t start = 0;
        Dwarf_Die type;
        if (tag == DW_TAG_variable && dwarf_diename(&child) && static_address(&child, &start) &&
            type_of(&child, &type) && address - start < size_of(&type)) {
            Text name = {.arena = arena};
            text_add(&name, dwarf_diename(&child));
            add_parts(&name, type, address - start, size);
            return text_string(&name);
        }
        const char *inner = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block
                                ? data_name_in(arena, &child, address, size)
                                : NULL;
        if (inner) {
            return inner;
        }
    }
    return NULL;
}

uint64_t data_address_in(Dwarf_Die *scope, const char *name, uint64_t size) {
    Dwarf_Die child;
    uint64_t address = 0;
    for (int end = dwarf_child(scope, &child); end == 0 && !address;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        Dwarf_Die type;
        if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) {
            address = data_address_in(&child, name, size);
        } else if (tag != DW_TAG_variable || !same_string(dwarf_diename(&child), name) ||
                   !static_address(&child, &address) || !type_of(&child, &type) ||
                   size_of(&type) < size) {
            address = 0;
        }
    }
    return address;
}
