// A deadlock that almost never happens: two transfers lock the same accounts in opposite orders.
#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    long balance;
} Account;

static Account checking = {PTHREAD_MUTEX_INITIALIZER, 100};
static Account savings = {PTHREAD_MUTEX_INITIALIZER, 100};

static void transfer(Account *from, Account *to, long amount) {
    pthread_mutex_lock(&from->lock);
    pthread_mutex_lock(&to->lock);
    from->balance -= amount;
    to->balance += amount;
    pthread_mutex_unlock(&to->lock);
    pthread_mutex_unlock(&from->lock);
}

static void *save(void *unused) {
    transfer(&checking, &savings, 10);
    return unused;
}

int main(void) {
    pthread_t saver;
    pthread_create(&saver, NULL, save, NULL);
    transfer(&savings, &checking, 25);
    return pthread_join(saver, NULL);
}
