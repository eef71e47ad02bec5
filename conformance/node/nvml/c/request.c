/* One exchange with the server, on a connection of its own, so that a wait for events holds up no other thread.
 *
 * The request is the function's name and its numbers, with spaces between, then a newline and the text if it has one.
 * The reply is the status, then each result as its size and its bytes. A status or a size is a native uint32_t. */
#define _GNU_SOURCE
#include "request.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int connect_to_server(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *path = getenv("CONFORMANCE_NVML");
    if (!path || strlen(path) >= sizeof address.sun_path)
        return -1;
    strcpy(address.sun_path, path);

    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server >= 0 && TEMP_FAILURE_RETRY(connect(server, (struct sockaddr *)&address, sizeof address)) < 0) {
        close(server);
        return -1;
    }
    return server;
}

static bool send_all(int server, const char *bytes, size_t size) {
    while (size) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(server, bytes, size, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        bytes += sent;
        size -= sent;
    }
    return true;
}

static bool receive_all(int server, void *into, size_t size) {
    for (char *bytes = into; size;) {
        ssize_t received = TEMP_FAILURE_RETRY(recv(server, bytes, size, 0));
        if (received <= 0)
            return false;
        bytes += received;
        size -= received;
    }
    return true;
}

static bool send_request(int server, const char *function, Inputs inputs) {
    /* Names have under 64 characters, no function has more than four numbers, and a text is cut to a length that is
     * still more than any id's. So this is never full, and a caller that is killed has sent all of it or none. */
    char message[512];
    size_t size = snprintf(message, sizeof message, "%s", function);
    for (size_t i = 0; i < inputs.count; i++)
        size += snprintf(message + size, sizeof message - size, " %" PRIu64, inputs.numbers[i]);
    if (inputs.text)
        size += snprintf(message + size, sizeof message - size, "\n%.256s", inputs.text);
    return send_all(server, message, size) && shutdown(server, SHUT_WR) == 0;
}

static Status receive_reply(int server, Outputs outputs) {
    uint32_t status, size;
    if (!receive_all(server, &status, sizeof status))
        return DRIVER_NOT_LOADED;
    for (size_t i = 0; i < outputs.count; i++) {
        /* A refusal has few results or none. */
        if (!receive_all(server, &size, sizeof size))
            return status == SUCCESS ? DRIVER_NOT_LOADED : (Status)status;
        if (size && !outputs.pointers[i])
            return INVALID_ARGUMENT;
        if (!receive_all(server, outputs.pointers[i], size))
            return DRIVER_NOT_LOADED;
    }
    return status;
}

Status request(const char *function, Inputs inputs, Outputs outputs) {
    if (outputs.count && !outputs.pointers[0])
        return INVALID_ARGUMENT;
    int server = connect_to_server();
    if (server < 0)
        return DRIVER_NOT_LOADED;
    Status status = send_request(server, function, inputs) ? receive_reply(server, outputs) : DRIVER_NOT_LOADED;
    close(server);
    return status;
}
