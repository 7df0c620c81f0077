#include "runtime/sched/steer.h"

#include "runtime/record/fault.h"
#include "runtime/record/filter.h"
#include "runtime/record/log.h"
#include "runtime/sched/idle.h"
#include "runtime/sched/policy.h"
#include "runtime/sched/watch.h"
#include "runtime/settings.h"

enum {
    COUNTED_THREADS = 64, // Those beyond share their counts of arrivals.
    MOST_CHOICES = 200,   // That pass a held thread over.
    MOST_ACCESSES = 8 << 20,
    RARE_ARRIVALS = 2,
    RARE_FACTOR = 200,
    MOST_EARLY_WAKES = 24,
    LONGEST_NAP = 2 * MILLISECOND,
    PATIENCE_IN_THE_WAY = 3 * MILLISECOND,
    // A thread's nth arrival is held with a chance of so many in n.
    SEARCHING_DENSITY = 2,
    REPLAYING_DENSITY = 12,
    MOST_SIGHTINGS = 3, // After which a post is of no more use.
    MOST_PAIRS = 4096,
};

typedef struct Post {
    const WireStep *setting;
    uint32_t arrivals[COUNTED_THREADS];
    uint64_t all_arrivals, real_waits;
    unsigned sightings;
} Post;

static struct {
    Post *posts;
    uint64_t *pairs; // Of the sites whose race has been described.
    uint32_t pair_count;
} steering;

uint32_t steer_held_count;

void steer_start(void) {
    const WireStep *first = settings_find(STOP_POST);
    steer_held_count = steering.pair_count = 0;
    if (!first) {
        return;
    }
    steering.posts = system_reserve(WIRE_MOST_POSTS * sizeof(Post));
    steering.pairs = system_reserve(MOST_PAIRS * sizeof(uint64_t));
    for (int i = 0; i < WIRE_MOST_POSTS && settings_include(first + i); i++) {
        steering.posts[i].setting = first + i;
    }
}

bool steer_is_on(void) {
    return steering.posts != NULL;
}

// The posts are the last of the settings.
uint16_t steer_find_post(const Site *site) {
    for (uint16_t i = 0; steer_is_on() && i < WIRE_MOST_POSTS && steering.posts[i].setting; i++) {
        const WireStep *setting = steering.posts[i].setting;
        if (site_is_within(site, setting->first_range, setting->range_count)) {
            return i + 1;
        }
    }
    return 0;
}

static void let_go(Thread *thread) {
    thread->hold.post = NULL;
    steer_held_count--;
}

static bool is_new_pair(const Thread *held, const Thread *self) {
    uint64_t pair = wire_child_name(held->operation.pc, held->operation.pc) +
                    wire_child_name(self->operation.pc, self->operation.pc);
    for (uint32_t i = 0; i < steering.pair_count; i++) {
        if (steering.pairs[i] == pair) {
            return false;
        }
    }
    if (steering.pair_count < MOST_PAIRS) {
        steering.pairs[steering.pair_count++] = pair;
    }
    return steering.pair_count < MOST_PAIRS;
}

static void look_for_races(Thread *self) {
    each_live(held) {
        if (!held->hold.post || !thread_may_race(held) ||
            !watch_operations_race(&held->operation, &self->operation)) {
            continue;
        }
        if (watch_is_expecting()) {
            watch_halt_if_racing(self);
        } else if (is_new_pair(held, self)) {
            held->hold.post->sightings++;
            fault_describe_sighting((uint64_t)(held->hold.post - steering.posts), held, self);
        }
    }
}

static bool is_of_kind(const Thread *self, WirePost kind) {
    return kind == POST_ACCESS
               ? thread_may_race(self)
               : wire_is_acquire(self->operation.kind) && (kind == POST_LOCK || self->held_count);
}

// One line may have posts of several kinds.
static Post *post_of(const Thread *self, const Site *site) {
    Post *first = site->post ? &steering.posts[site->post - 1] : NULL;
    for (Post *post = first; post && post < steering.posts + WIRE_MOST_POSTS && post->setting;
         post++) {
        if (post->setting->first_range == first->setting->first_range &&
            post->setting->range_count && is_of_kind(self, post->setting->kind)) {
            return post;
        }
    }
    return NULL;
}

// Real waits are spread over the orders of magnitude of a post's arrivals.
static uint64_t take_patience(Post *post, uint64_t arrival) {
    uint64_t magnitude = 64 - (uint64_t)__builtin_clzll(post->all_arrivals);
    uint64_t allowed = (post->setting->sync ? 4 : 1) * (1 + magnitude);
    if (!run.touched_outside || (post->real_waits >= allowed && arrival != post->setting->sync)) {
        return 0;
    }
    post->real_waits++;
    return post->setting->count * MICROSECOND;
}

static bool is_chosen(const Thread *self, const Post *post, uint64_t arrival) {
    uint64_t known = post->setting->sync;
    uint64_t lot = wire_child_name(wire_child_name(run.header->seed + self->name, arrival),
                                   post->setting->first_range);
    return arrival == known ||
           (lot >> 24) % arrival < (known ? REPLAYING_DENSITY : SEARCHING_DENSITY);
}

bool steer_holds(Thread *self, const Site *site) {
    if (!steer_is_on() || run.live_count < 2) {
        return false;
    }
    if (steer_is_holding() && thread_may_race(self)) {
        look_for_races(self);
    }
    Post *post = post_of(self, site ? site : site_find(self->operation.pc));
    if (!post || post->sightings >= MOST_SIGHTINGS) {
        return false;
    }
    uint64_t arrival = ++post->arrivals[self->number % COUNTED_THREADS];
    post->all_arrivals++;
    if (!is_chosen(self, post, arrival)) {
        return false;
    }
    self->hold = (Hold){post,
                        arrival,
                        run.tick,
                        run.serial,
                        system_time(CLOCK_MONOTONIC),
                        take_patience(post, arrival)};
    steer_held_count++;
    if (wire_touches_memory(self->operation.kind)) {
        filter_disown(self, self->operation.object, self->operation.size);
    }
    log_note(NOTE_HOLD, 0, (uint64_t)(post - steering.posts), 0, arrival);
    return true;
}

static Thread *find_waker(void) {
    each_live(thread) {
        if (thread->hold.post && thread->hold.early_wakes < MOST_EARLY_WAKES) {
            return thread;
        }
    }
    return NULL;
}

bool steer_would_wake(const Thread *thread) {
    return steer_is_holding() && policy_sleeps_briefly(thread) && find_waker();
}

void steer_note_waking(const Thread *thread) {
    if (steer_would_wake(thread)) {
        find_waker()->hold.early_wakes++;
    }
}

static bool is_in_the_way(const Thread *held) {
    each_live(thread) {
        for (uint32_t i = 0; thread->state == THREAD_BLOCKED && i < held->held_count; i++) {
            if (wire_is_acquire(thread->operation.kind) &&
                thread->operation.object == held->held[i].lock) {
                return true;
            }
        }
    }
    return false;
}

static uint64_t patience_left(const Thread *held) {
    uint64_t patience = held->hold.patience;
    if (patience > PATIENCE_IN_THE_WAY && is_in_the_way(held)) {
        patience = PATIENCE_IN_THE_WAY + patience / 16;
    }
    uint64_t waited = patience ? system_time(CLOCK_MONOTONIC) - held->hold.since : 0;
    return waited < patience ? patience - waited : 0;
}

// A thread's first holds at a post last for as long as the others work, since the other side may
// be far off.
static bool is_passed_over(Hold *hold, bool another_polls) {
    bool is_rare = hold->arrival <= RARE_ARRIVALS || hold->arrival == hold->post->setting->sync;
    if (is_rare && run.serial - hold->serial < hold->post->setting->thread) {
        return run.tick - hold->tick > (uint64_t)MOST_ACCESSES * RARE_FACTOR;
    }
    hold->choices += another_polls || !is_rare ? RARE_FACTOR : 1;
    return hold->choices > MOST_CHOICES * RARE_FACTOR ||
           run.tick - hold->tick > (uint64_t)MOST_ACCESSES * (is_rare ? RARE_FACTOR : 1);
}

void steer_note_choice(const Thread *from) {
    if (!steer_is_holding()) {
        return;
    }
    unsigned kind = from->operation.kind;
    bool polls = from->spin.streak > 1 || kind == EVENT_SLEEP || kind == EVENT_YIELD;
    each_live(thread) {
        if (thread->hold.post && is_passed_over(&thread->hold, polls) && !patience_left(thread)) {
            let_go(thread);
        }
    }
}

bool steer_wait(void) {
    Thread *first = NULL;
    uint64_t least = NEVER;
    each_live(thread) {
        uint64_t left = thread->hold.post ? patience_left(thread) : NEVER;
        if (left < least || (first && left == least && thread->hold.since < first->hold.since)) {
            first = thread;
            least = left;
        }
    }
    if (first && least) {
        idle_wait_really(least < LONGEST_NAP ? least : LONGEST_NAP);
        idle_refresh(true);
    } else if (first) {
        let_go(first);
    }
    return first != NULL;
}
