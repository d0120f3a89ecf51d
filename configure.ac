AC_INIT([scanlab], [0.1.0])
AC_CONFIG_SRCDIR([blockcache/cache.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])

dnl First, so that everything missing is named at once, even the compiler.
packages="$srcdir/src/packaging/packages"
AC_SUBST([CONFIG_STATUS_DEPENDENCIES], ['$(top_srcdir)/src/packaging/packages'])
AC_MSG_CHECKING([for the required tools and libraries])
missing=`$SHELL "$packages" missing build`
AS_IF([test -n "$missing"], [
    AC_MSG_RESULT([no])
    AC_MSG_ERROR([these are missing (./quickstart installs them):
$missing])])
AC_MSG_RESULT([yes])

AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_PROG_CC
AM_PROG_AR
: ${AR_FLAGS=cr}
AC_SUBST([ARFLAGS], [$AR_FLAGS])
LT_INIT
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AC_ARG_VAR([PROTOC_C], [protobuf-c's compiler])
AC_PATH_PROG([PROTOC_C], [protoc-c])

AC_SUBST([CORE_MODULES], [`$SHELL "$packages" libraries build`])
PKG_CHECK_MODULES([CORE], [$CORE_MODULES])

dnl Make expands these flags, and so stops, only when it comes to compile a test.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [
    CMOCKA_CFLAGS='$(error The tests need cmocka, Debian package libcmocka-dev. Install it and configure again)'])

PKG_CHECK_MODULES([ROCKSDB], [rocksdb], [have_rocksdb=yes], [have_rocksdb=no])
AM_CONDITIONAL([HAVE_ROCKSDB], [test $have_rocksdb = yes])

dnl Each of these is on if its tools are there, and an error if it is asked for without them.
AC_DEFUN([SL_OPTIONAL], [
    AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [$3])])
    AS_IF([test "$with_$1" != no], [
        missing=`$SHELL "$packages" missing $1`
        AS_IF([test -z "$missing"], [with_$1=yes], [test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 needs these:
$missing])], [with_$1=no; AC_MSG_WARN([building --without-$1, for lack of these:
$missing])])])
    AM_CONDITIONAL([$2], [test "$with_$1" = yes])])
SL_OPTIONAL([java], [WITH_JAVA], [leave out the Java artifact and the tests that need a JDK and Maven])
SL_OPTIONAL([python], [WITH_PYTHON], [leave out the tests that need Python])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan, and stop at the first report])])
AS_IF([test "$enable_sanitizers" = yes], [
    CFLAGS="$CFLAGS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
    CFLAGS="$CFLAGS -fno-omit-frame-pointer"])

AC_ARG_ENABLE([fuzzer], [AS_HELP_STRING([--enable-fuzzer], [build for libFuzzer, which needs CC=clang])])
AM_CONDITIONAL([FUZZER], [test "$enable_fuzzer" = yes])
AM_COND_IF([FUZZER], [CFLAGS="$CFLAGS -fsanitize=fuzzer-no-link"])

AC_CONFIG_FILES([Makefile scanlab.pc:src/packaging/scanlab.pc.in])
AC_OUTPUT
