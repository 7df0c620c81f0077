// A setting chooses whether the lock is released before the work or after it; it is never kept.
#include <pthread.h>

static pthread_mutex_t list_lock, control_lock;
int needs_lock;
static int visited;

static void *crawl(void *arg) {
    pthread_mutex_lock(&control_lock);
    for (int i = 0; i < 8; i++) {
        pthread_mutex_lock(&list_lock);
        visited++;
        if (!needs_lock) {
            pthread_mutex_unlock(&list_lock);
        }
        if (needs_lock) {
            pthread_mutex_unlock(&list_lock);
        }
        pthread_mutex_unlock(&control_lock);
        pthread_mutex_lock(&control_lock);
    }
    pthread_mutex_unlock(&control_lock);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, crawl, NULL);
    crawl(NULL);
    return pthread_join(thread, NULL);
}
