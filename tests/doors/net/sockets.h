/* Blocking client sockets on loopback, which fail the test instead of waiting for ever. */
#ifndef TESTS_DOORS_NET_SOCKETS_H
#define TESTS_DOORS_NET_SOCKETS_H

#include "tests/support/support.h"

int dial(int port);
void send_bytes(int socket, sl_bytes bytes);

/* Both replace the buffer's contents, and give false if the server has closed the connection. */
bool receive_frame(int socket, sl_buffer *frame);
bool receive_line(int socket, sl_buffer *line);

/* Sends a step, with ' for ", and wants this in the answer. */
void assert_told(int socket, const char *step, const char *part);

/* Waits for the server to close the connection, and closes this end. */
void assert_hung_up(int socket);

#endif
