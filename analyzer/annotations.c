#include "analyzer/annotations.h"

#include <string.h>

static const struct {
    const char *name;
    Saying saying;
} sayings[] = {
    {"guarded_by", SAYS_GUARDED},
    {"pt_guarded_by", SAYS_TARGET_GUARDED},
    {"requires_capability", SAYS_REQUIRES},
    {"exclusive_locks_required", SAYS_REQUIRES},
    {"requires_shared_capability", SAYS_REQUIRES_SHARED},
    {"shared_locks_required", SAYS_REQUIRES_SHARED},
    {"locks_excluded", SAYS_EXCLUDES},
    {"acquire_capability", SAYS_ACQUIRES},
    {"exclusive_lock_function", SAYS_ACQUIRES},
    {"acquire_shared_capability", SAYS_ACQUIRES_SHARED},
    {"shared_lock_function", SAYS_ACQUIRES_SHARED},
    {"try_acquire_capability", SAYS_TRIES},
    {"exclusive_trylock_function", SAYS_TRIES},
    {"release_capability", SAYS_RELEASES},
    {"release_shared_capability", SAYS_RELEASES},
    {"release_generic_capability", SAYS_RELEASES},
    {"unlock_function", SAYS_RELEASES},
    {"assert_capability", SAYS_ASSERTS},
    {"assert_shared_capability", SAYS_ASSERTS},
    {"assert_exclusive_lock", SAYS_ASSERTS},
    {"assert_shared_lock", SAYS_ASSERTS},
    {"no_thread_safety_analysis", SAYS_UNCHECKED},
    {"heddle_atomic", SAYS_ATOMIC},
};

Saying annotation_saying(const Attribute *attribute) {
    for (size_t i = 0; i < COUNT_OF(sayings); i++) {
        if (strcmp(sayings[i].name, attribute->name) == 0) {
            return sayings[i].saying;
        }
    }
    return SAYS_NOTHING;
}

const Attribute *annotations_find(const AttributeVec *attributes, Saying saying) {
    vec_each(attribute, attributes) {
        if (annotation_saying(attribute) == saying) {
            return attribute;
        }
    }
    return NULL;
}

bool annotations_change_locks(const Function *function) {
    vec_each(attribute, &function->attributes) {
        Saying saying = annotation_saying(attribute);
        if ((saying >= SAYS_ACQUIRES && saying <= SAYS_RELEASES) || saying == SAYS_UNCHECKED) {
            return true;
        }
    }
    return false;
}

static bool says_anything(const AttributeVec *attributes) {
    vec_each(attribute, attributes) {
        if (annotation_saying(attribute) != SAYS_NOTHING) {
            return true;
        }
    }
    return false;
}

bool program_is_annotated(const Program *program) {
    bool is_annotated = false;
    vec_each(function, &program->functions) {
        is_annotated |= !function->is_system && says_anything(&function->attributes);
    }
    vec_each(global, &program->globals) {
        is_annotated |= !global->is_system && says_anything(&global->attributes);
    }
    vec_each(record, &program->records) {
        vec_each(field, &(*record)->fields) {
            is_annotated |= says_anything(&field->attributes);
        }
    }
    return is_annotated;
}
