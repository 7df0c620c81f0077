// libuv: a lock guards, a join orders, and what has neither races.
#include <pthread.h>

int uv_mutex_init(pthread_mutex_t *mutex);
void uv_mutex_lock(pthread_mutex_t *mutex);
void uv_mutex_unlock(pthread_mutex_t *mutex);
int uv_thread_create(pthread_t *thread, void (*function)(void *), void *data);
int uv_thread_join(pthread_t *thread);

static pthread_mutex_t lock;
static int guarded, joined, bare;

static void worker(void *arg) {
    uv_mutex_lock(&lock);
    guarded++;
    uv_mutex_unlock(&lock);
    joined++;
    bare++; // expect: data-race
    (void)arg;
}

int main(void) {
    uv_mutex_init(&lock);
    pthread_t thread;
    uv_thread_create(&thread, worker, NULL);
    uv_mutex_lock(&lock);
    guarded++;
    uv_mutex_unlock(&lock);
    bare++; // expect: data-race
    uv_thread_join(&thread);
    return joined;
}
