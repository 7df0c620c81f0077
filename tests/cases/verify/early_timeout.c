// An hour is no guarantee: the wait may time out before the worker has answered.
#include <assert.h>
#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t answered = PTHREAD_COND_INITIALIZER;
static int answer;

static void *work(void *unused) {
    pthread_mutex_lock(&lock);
    answer = 42;
    pthread_cond_signal(&answered);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t worker;
    struct timespec deadline = {time(NULL) + 3600, 0};
    pthread_create(&worker, NULL, work, NULL);
    pthread_mutex_lock(&lock);
    while (!answer && pthread_cond_timedwait(&answered, &lock, &deadline) == 0) {
    }
    assert(answer == 42); // expect: assertion
    pthread_mutex_unlock(&lock);
    return pthread_join(worker, NULL);
}
