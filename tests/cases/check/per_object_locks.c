// Each account's lock guards that account, and no other.
#include <pthread.h>
#include <stdlib.h>

static struct account {
    pthread_mutex_t lock;
    long balance, visits;
} accounts[8];

static void deposit(struct account *account) {
    account->balance++;
}

static void *teller(void *arg) {
    int mine = rand() % 8;
    int other = rand() % 8;
    pthread_mutex_lock(&accounts[mine].lock);
    deposit(&accounts[mine]);
    accounts[other].visits++; // expect: data-race
    pthread_mutex_unlock(&accounts[mine].lock);
    return arg;
}

int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        pthread_create(&threads[i], NULL, teller, NULL);
    }
    pthread_exit(NULL);
}
