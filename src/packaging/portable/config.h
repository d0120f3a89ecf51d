/* What the configure scripts of the bundled libraries would find, on every target. */
#ifndef SRC_PACKAGING_PORTABLE_CONFIG_H
#define SRC_PACKAGING_PORTABLE_CONFIG_H

#define HAVE_ALLOCA_H 1
#define HAVE_FCNTL_H 1
#define HAVE_INTTYPES_H 1
#define HAVE_SIGNAL_H 1
#define HAVE_STDINT_H 1
#define HAVE_STRINGS_H 1
#define HAVE_SYS_TIME_H 1
#define HAVE_SYS_TYPES_H 1
#define HAVE_UNISTD_H 1

/* cmocka */
#define HAVE_GCC_THREAD_LOCAL_STORAGE 1
#define HAVE_SIGLONGJMP 1
#define HAVE_STRSIGNAL 1

/* Expat */
#define BYTEORDER 1234
#define XML_CONTEXT_BYTES 1024
#define XML_DEV_URANDOM 1
#define XML_DTD 1
#define XML_GE 1
#define XML_NS 1

/* Jansson */
#define HAVE_ATOMIC_BUILTINS 1
#define HAVE_CLOSE 1
#define HAVE_OPEN 1
#define HAVE_READ 1
#define INITIAL_HASHTABLE_ORDER 3
#define USE_URANDOM 1

/* libunistring */
#define HAVE_INLINE 1
#define _GL_ATTRIBUTE_FALLTHROUGH
#define _GL_ATTRIBUTE_PACKED __attribute__((packed))
#define _GL_ATTRIBUTE_PURE

/* libyaml */
#define YAML_VERSION_MAJOR 0
#define YAML_VERSION_MINOR 2
#define YAML_VERSION_PATCH 5
#define YAML_VERSION_STRING "0.2.5"

/* Oniguruma */
#define SIZEOF_INT 4
#define SIZEOF_LONG 8
#define SIZEOF_LONG_LONG 8
#define SIZEOF_VOIDP 8

/* Snappy */
#define HAVE_ATTRIBUTE_ALWAYS_INLINE 1
#define HAVE_BUILTIN_CTZ 1
#define HAVE_BUILTIN_EXPECT 1

#endif
