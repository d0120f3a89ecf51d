AC_INIT([scanlab], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])
AC_PROG_CC
AM_PROG_AR
LT_INIT
AC_PATH_PROG([PROTOC_C], [protoc-c])
PKG_CHECK_MODULES([CORE], [lmdb snappy libzstd zlib liblz4 libisal libprotobuf-c libpcre2-8 jansson expat libmd])
PKG_CHECK_MODULES([CMOCKA], [cmocka])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
