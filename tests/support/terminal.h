/* openpty() and forkpty(). */
#ifndef TESTS_SUPPORT_TERMINAL_H
#define TESTS_SUPPORT_TERMINAL_H

#ifdef __APPLE__ /* zig lacks its util.h */
#include <sys/ioctl.h>
#include <termios.h>
int openpty(int *, int *, char *, struct termios *, struct winsize *);
int forkpty(int *, char *, struct termios *, struct winsize *);
#else
#include <pty.h>
#endif

#endif
