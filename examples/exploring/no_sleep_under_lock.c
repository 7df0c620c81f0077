// A listener for `heddle explore`. It rejects each run in which a thread sleeps while it holds a
// lock. docs/listeners.md describes what it reads.
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *text_of(json_object *event, const char *key) {
    const char *text = json_object_get_string(json_object_object_get(event, key));
    return text ? text : "";
}

static int is(json_object *event, const char *key, const char *text) {
    return strcmp(text_of(event, key), text) == 0;
}

// `held` counts the locks of each thread. Returns whether the operation breaks the rule.
static int take_operation(json_object *event, json_object *held) {
    const char *thread = text_of(event, "thread");
    int count = json_object_get_int(json_object_object_get(held, thread));
    if (!is(event, "failed", "true")) {
        count += is(event, "kind", "lock") + is(event, "kind", "read-lock");
        count -= is(event, "kind", "unlock");
    }
    json_object_object_add(held, thread, json_object_new_int(count));
    return count > 0 && is(event, "kind", "sleep");
}

int main(void) {
    json_object *held = NULL;
    int offence = -1;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        json_object *event = json_tokener_parse(line);
        if (is(event, "event", "search-started") && !is(event, "version", "1")) {
            fputs("this listener reads version 1\n", stderr);
            break;
        }
        if (is(event, "event", "run-started")) {
            json_object_put(held);
            held = json_object_new_object();
            offence = -1;
        } else if (is(event, "event", "operation") && take_operation(event, held)) {
            offence = json_object_get_int(json_object_object_get(event, "id"));
        } else if (is(event, "event", "run-ended") && offence < 0) {
            puts("{\"verdict\": \"accept\"}");
        } else if (is(event, "event", "run-ended")) {
            printf("{\"verdict\": \"reject\", \"message\": \"a sleep under a lock\", \"id\": %d}\n",
                   offence);
        }
        fflush(stdout);
        json_object_put(event);
    }
    free(line);
    return 0;
}
