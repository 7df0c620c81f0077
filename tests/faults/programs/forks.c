// Its child stays for some seconds, unless the parent lives to end it.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    pid_t child = fork();
    if (child <= 0) {
        return (int)sleep(child == 0 ? 5 : 0);
    }
    usleep(100 * 1000);
    kill(child, SIGKILL);
    return waitpid(child, NULL, 0) != child;
}
