// A race that ThreadSanitizer passes.
//
// `reload` changes the log level with no lock, and `serve` reads it with none. In an ordinary run
// the reload is over long before the request arrives, and both threads happen to take `stats.lock`
// in between. That orders the two accesses, so a detector that watches the run sees nothing wrong.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    int reloads, requests;
} stats = {PTHREAD_MUTEX_INITIALIZER, 0, 0};

static int log_level = 1;

static void *reload(void *unused) {
    log_level = 2;
    pthread_mutex_lock(&stats.lock);
    stats.reloads++;
    pthread_mutex_unlock(&stats.lock);
    return unused;
}

static void log_request(const char *path) {
    if (log_level > 1) {
        printf("GET %s\n", path);
    }
}

static void *serve(void *path) {
    usleep(200 * 1000); // The client takes its time.
    pthread_mutex_lock(&stats.lock);
    stats.requests++;
    pthread_mutex_unlock(&stats.lock);
    log_request(path);
    return NULL;
}

int main(void) {
    pthread_t reloader;
    pthread_t server;
    pthread_create(&reloader, NULL, reload, NULL);
    pthread_create(&server, NULL, serve, "/index.html");
    pthread_join(reloader, NULL);
    return pthread_join(server, NULL);
}
