/* Living in somebody else's process, which may fork or close its standard streams. This is the library's only
 * global state: a fork copies the whole process, not one server. */
#ifndef STORE_BASE_GUEST_H
#define STORE_BASE_GUEST_H

#include <stdbool.h>

/* Changes in the child at each fork. The first call starts the counting. */
unsigned sl_fork_count(void);

/* A forked child would keep a lock or a port for as long as it lives, so it closes the descriptors that are
 * marked here. Unmark one before closing it. */
void sl_close_on_fork(int fd, bool marked);

/* Gives each closed standard stream a descriptor that fails as a closed one does, so that no socket takes its
 * place and gets the host's output. */
void sl_reserve_standard_streams(void);

#endif
