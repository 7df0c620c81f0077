// Starts the server that it is given on a free loopback port, runs two clients, and stops it.
#include <arpa/inet.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REQUESTS = 60
};

static int talk(const struct sockaddr_in *address, int asks_every) {
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (server < 0 || connect(server, (const struct sockaddr *)address, sizeof *address) != 0) {
        return 1;
    }
    for (int i = 1; i <= REQUESTS; i++) {
        long answer = 0;
        if (write(server, i % asks_every ? "+" : "?", 1) != 1 ||
            read(server, &answer, sizeof answer) <= 0) {
            return 1;
        }
        usleep(1000);
    }
    return 0;
}

int main(int count, char **words) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (count < 2 || listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 2) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        return 2;
    }
    pid_t server = fork();
    if (server == 0) {
        dup2(listener, STDIN_FILENO);
        execv(words[1], words + 1);
        _exit(2);
    }
    close(listener);
    pid_t client = server < 0 ? -1 : fork();
    if (client <= 0) {
        return client < 0 ? 2 : talk(&address, REQUESTS + 1);
    }
    int status = talk(&address, 20);
    waitpid(client, NULL, 0);
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
    return status;
}
