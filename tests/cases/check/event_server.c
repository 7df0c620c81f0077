// A server's start-up needs no lock. The same code does, once a callback runs it beside a worker.
#include <pthread.h>

struct event_base;
struct event_base *event_base_new(void);
void *event_new(struct event_base *base, int fd, short what, void (*callback)(int, short, void *),
                void *arg);
int event_base_dispatch(struct event_base *base);

static int limit, port;

static void load_limit(void) {
    limit = 10; // expect: data-race
}

static void on_reload(int fd, short what, void *arg) {
    (void)fd, (void)what, (void)arg;
    load_limit();
}

static void on_request(int fd, short what, void *arg) {
    (void)what;
    *(int *)arg = fd == port ? 0 : limit; // expect: data-race
}

static void *worker(void *arg) {
    int answer = 0;
    struct event_base *base = event_base_new();
    event_new(base, 1, 0, on_request, &answer);
    event_base_dispatch(base);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    port = 80;
    load_limit();
    struct event_base *base = event_base_new();
    event_new(base, 0, 0, on_reload, NULL);
    return event_base_dispatch(base);
}
