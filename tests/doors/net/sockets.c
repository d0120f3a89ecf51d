#include "tests/doors/net/sockets.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

int dial(int port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct timeval patience = {.tv_sec = 60};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    return fd;
}

void send_bytes(int socket, sl_bytes bytes)
{
    assert_int_equal(send(socket, bytes.data, bytes.size, MSG_NOSIGNAL), bytes.size);
}

static bool receive(int socket, sl_buffer *into, size_t size)
{
    ssize_t got = recv(socket, sl_buffer_extend(into, size), size, MSG_WAITALL);
    assert_true(got >= 0 || errno == ECONNRESET);
    return got == (ssize_t)size;
}

bool receive_frame(int socket, sl_buffer *frame)
{
    sl_buffer_clear(frame);
    return receive(socket, frame, 4) && receive(socket, frame, sl_load_u32(frame->data));
}

bool receive_line(int socket, sl_buffer *line)
{
    sl_buffer_clear(line);
    while (receive(socket, line, 1)) {
        if (line->data[line->size - 1] == '\n') {
            line->data[--line->size] = 0;
            return true;
        }
    }
    return false;
}

void assert_told(int socket, const char *step, const char *part)
{
    sl_buffer line = {.memory = &sl_system_allocator};
    for (; *step; step++)
        sl_buffer_add_u8(&line, *step == '\'' ? '"' : (uint8_t)*step);
    sl_buffer_add_u8(&line, '\n');
    send_bytes(socket, sl_buffer_bytes(&line));
    assert_true(receive_line(socket, &line));
    assert_contains((const char *)line.data, part);
    sl_buffer_free(&line);
}

void assert_hung_up(int socket)
{
    char byte;
    ssize_t got = recv(socket, &byte, 1, 0);
    assert_true(got == 0 || (got < 0 && errno == ECONNRESET));
    close(socket);
}
