#include "analyzer/checks/links.h"

enum {
    FARTHEST_PARTNER = 16 // In events.
};

static bool stores_link(const Event *event) {
    return event->kind == EVENT_WRITE && event->value && event->value->may_point &&
           event->address->field;
}

static void note_opposites(Links *links, const Outline *outline, const Event *first) {
    for (uint32_t i = first->index + 1;
         i < outline->events.count && i < first->index + FARTHEST_PARTNER; i++) {
        const Event *second = outline->events.items[i];
        if (stores_link(second) && first->value->symbol == term_root(second->address)->symbol &&
            second->value->symbol == term_root(first->address)->symbol) {
            memo_add(links->arena, &links->opposites, KEY(first->address->field->owner),
                     (uint64_t)symbol_offset(first->address->symbol),
                     (uint64_t)symbol_offset(second->address->symbol));
        }
    }
}

// The address of the link that leads from the outer lock's record to the inner's, or NULL.
static const Symbol *link_of(const Nesting *nesting) {
    const Symbol *outer = symbol_base(nesting->outer->symbol);
    const Symbol *inner = symbol_base(nesting->inner.symbol);
    bool follows =
        outer && inner && inner->kind == SYMBOL_LOAD && symbol_base(inner->left) == outer;
    return follows && nesting->inner.field ? inner->left : NULL;
}

bool links_are_opposite(Links *links, const Nesting *left, const Nesting *right) {
    if (!link_of(left) || !link_of(right)) {
        return false;
    }
    for (uint32_t i = 0; !links->is_known && i < links->contexts->items.count; i++) {
        const Outline *outline = links->contexts->items.items[i]->outline;
        vec_each(event, &outline->events) {
            if (stores_link(*event)) {
                note_opposites(links, outline, *event);
            }
        }
    }
    links->is_known = true;
    uint64_t record = KEY(left->inner.field->owner);
    uint64_t first = (uint64_t)symbol_offset(link_of(left));
    uint64_t second = (uint64_t)symbol_offset(link_of(right));
    return memo_find(&links->opposites, record, first, second) ||
           memo_find(&links->opposites, record, second, first);
}
