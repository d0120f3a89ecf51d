/* A server's way into scanlab.JavaFilters. It is used under the server's lock, from any thread. A thread that
 * the JVM did not start never returns to Java, so each local reference must be deleted by hand. */
#ifndef SRC_JAVA_JNI_FILTER_BRIDGE_H
#define SRC_JAVA_JNI_FILTER_BRIDGE_H

#include <jni.h>
#include <pthread.h>

#include "src/engine/filter/registry.h"
#include "store/base/buffer.h"

/* The methods of JavaFilterCalls. The first nine are in the order of the bits that TRAITS answers with. */
typedef enum sl_java_step {
    SL_JAVA_RESET,
    SL_JAVA_FILTER_ROW_KEY,
    SL_JAVA_FILTER_ALL_REMAINING,
    SL_JAVA_FILTER_CELL,
    SL_JAVA_GET_NEXT_CELL_HINT,
    SL_JAVA_TRANSFORM_CELL,
    SL_JAVA_FILTER_ROW_CELLS,
    SL_JAVA_FILTER_ROW,
    SL_JAVA_IS_FAMILY_ESSENTIAL,
    SL_JAVA_TRAITS,
    SL_JAVA_SET_REVERSED,
    SL_JAVA_STEP_COUNT
} sl_java_step;

typedef struct sl_java_bridge {
    sl_class_loader loader; /* first */
    JavaVM *vm;
    pthread_key_t attached; /* set on the threads that were attached here, to detach them as they end */
    jobject filters;
    jfieldID inbox_field;
    jmethodID parse_filter, parse_comparator, compare, value_of, describe, steps[SL_JAVA_STEP_COUNT];
    sl_buffer inbox;      /* the argument of the next call */
    sl_bytes shown_inbox; /* the memory that Java's view of it covers */

    jobject clock; /* a scanlab.EdgeClock, or NULL */
    jmethodID read_clock;
    jfieldID clock_ticks;
} sl_java_bridge;

extern const sl_filter_kind sl_java_filter_kind;

/* NULL if the JVM will not have this thread, as when it is shutting down. */
JNIEnv *sl_java_env(sl_java_bridge *bridge);

/* Prepares a call from this thread, and lets Java see the inbox as it now is. */
sl_status sl_java_enter(sl_java_bridge *bridge, JNIEnv **env, sl_error *err);

/* After every call: turns an exception into a failure that names the class whose code ran. */
sl_status sl_java_outcome(sl_java_bridge *bridge, JNIEnv *env, sl_bytes class_name, sl_error *err);

/* Builds an object with `parse_filter` or `parse_comparator`. Give it back with sl_java_release(). */
sl_status sl_java_parse(sl_java_bridge *bridge, jmethodID parse, sl_bytes class_name, sl_bytes serialized,
                        jobject *out, sl_error *err);

/* Accepts NULL. */
void sl_java_release(sl_java_bridge *bridge, jobject object);

/* Fills `out` from an array, which may be NULL, and deletes the reference. */
sl_status sl_java_take_bytes(JNIEnv *env, jbyteArray array, sl_buffer *out, sl_error *err);

sl_status sl_java_load_comparator(sl_class_loader *loader, sl_bytes name, sl_bytes serialized,
                                  sl_loaded_comparator **out, sl_error *err);

/* Leaves an exception pending: one that is, or else this. */
void sl_java_throw(JNIEnv *env, const char *class_name, const char *message);

#endif
