/* A bank runs a thread for each account. Every operation goes through service(),
 * which updates the account and the bank's total; an audit compares the two.
 * Bug: service() updates the shared total without synchronisation, so an update
 * can be lost and the books do not balance. */
#include <pthread.h>
#include <stdio.h>

#ifndef ACCOUNTS
#define ACCOUNTS 2
#endif

struct account {
    pthread_t thread;
    int wage;
    int balance;
};

static int bank_total;

static void service(struct account *account, int amount) {
    account->balance += amount;
    bank_total += amount; // expect: data-race
}

static void *run_account(void *arg) {
    struct account *account = arg;

    service(account, account->wage);
    service(account, -3);
    return NULL;
}

int main(void) {
    struct account accounts[ACCOUNTS];
    int sum = 0;

    for (int i = 0; i < ACCOUNTS; i++) {
        accounts[i].wage = 10 * (i + 1);
        accounts[i].balance = 0;
        pthread_create(&accounts[i].thread, NULL, run_account, &accounts[i]);
    }
    for (int i = 0; i < ACCOUNTS; i++) {
        pthread_join(accounts[i].thread, NULL);
        sum += accounts[i].balance;
    }
    printf("accounts hold %d, the bank counts %d\n", sum, bank_total);
    return sum == bank_total ? 0 : 1;
}
