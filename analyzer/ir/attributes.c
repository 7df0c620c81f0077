#include "analyzer/ir/attributes.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

bool attribute_is_annotation(const char *name) {
    static const char *const parts[] = {
        "capability",
        "guarded_",
        "locks_required",
        "locks_excluded",
        "lock_function",
        "lock_returned",
        "acquired_before",
        "acquired_after",
        "assert_shared",
        "assert_exclusive",
        "no_thread_safety_analysis",
        "heddle_",
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(name, parts[i])) {
            return true;
        }
    }
    return false;
}

static bool same_strings(const StringVec *left, const StringVec *right) {
    bool is_same = left->count == right->count;
    vec_each(string, left) {
        is_same =
            is_same && right->items && same_string(*string, right->items[string - left->items]);
    }
    return is_same;
}

static bool holds(const AttributeVec *all, const Attribute *wanted) {
    vec_each(attribute, all) {
        if (same_string(attribute->name, wanted->name) &&
            same_strings(&attribute->arguments, &wanted->arguments) &&
            same_strings(&attribute->parameters, &wanted->parameters)) {
            return true;
        }
    }
    return false;
}

void attributes_merge(Arena *arena, AttributeVec *all, const AttributeVec *added) {
    AttributeVec longer = {0};
    vec_each(attribute, added) {
        if (!holds(all, attribute)) {
            if (!longer.items) {
                vec_append(arena, &longer, all);
            }
            vec_push(arena, &longer, *attribute);
            *all = longer;
        }
    }
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$' ||
           (text[length] & 0x80)) {
        length++;
    }
    return length;
}

// The new name of the parameter that the word names, or NULL.
static const char *renamed(const char *word, size_t length, const StringVec *from,
                           const StringVec *to) {
    for (uint32_t i = 0; i < from->count && i < to->count; i++) {
        const char *name = from->items[i];
        if (name && strlen(name) == length && memcmp(name, word, length) == 0) {
            return to->items[i];
        }
    }
    return NULL;
}

static const char *respell(Arena *arena, const char *argument, const StringVec *from,
                           const StringVec *to) {
    Text text = {.arena = arena};
    for (const char *next = argument; *next;) {
        size_t length = word_length(next);
        bool is_member = ends_with(text_string(&text), ".") || ends_with(text_string(&text), "->");
        const char *name = length && !is_member ? renamed(next, length, from, to) : NULL;
        length += length == 0;
        text_add_bytes(&text, name ? name : next, name ? strlen(name) : length);
        next += length;
    }
    return text_string(&text);
}

void attributes_respell(Arena *arena, Function *function) {
    bool names_parameters = false;
    vec_each(attribute, &function->attributes) {
        names_parameters |= attribute->parameters.count > 0;
    }
    if (!names_parameters || !function->is_defined) {
        return;
    }
    StringVec names = {0};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        vec_push(arena, &names, function->locals.items[i].name);
    }
    AttributeVec all = {0};
    vec_each(attribute, &function->attributes) {
        Attribute respelled = *attribute;
        if (attribute->parameters.count) {
            respelled = (Attribute){attribute->name, .parameters = names};
            vec_each(argument, &attribute->arguments) {
                vec_push(arena, &respelled.arguments,
                         respell(arena, *argument, &attribute->parameters, &names));
            }
        }
        if (!holds(&all, &respelled)) {
            vec_push(arena, &all, respelled);
        }
    }
    function->attributes = all;
}
