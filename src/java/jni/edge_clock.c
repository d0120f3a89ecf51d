/* The native method of scanlab.EdgeClock. */
#include "src/engine/cluster/cluster.h"
#include "src/java/jni/filter_bridge.h"

JNIEXPORT void JNICALL Java_scanlab_EdgeClock_follow(JNIEnv *env, jobject clock, jlong server, jlong handle);

/* An edge that throws counts as none. */
static int64_t read_edge(void *context, bool *ticks)
{
    sl_java_bridge *bridge = context;
    JNIEnv *env = sl_java_env(bridge);
    if (!env || (*env)->ExceptionCheck(env))
        return -1;
    jlong now = (*env)->CallLongMethod(env, bridge->clock, bridge->read_clock);
    if ((*env)->ExceptionCheck(env)) {
        (*env)->ExceptionClear(env);
        return -1;
    }
    *ticks = (*env)->GetBooleanField(env, bridge->clock, bridge->clock_ticks);
    return now;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): Java has no pointers */
JNIEXPORT void JNICALL Java_scanlab_EdgeClock_follow(JNIEnv *env, jobject clock, jlong server, jlong handle)
{
    sl_java_bridge *bridge = (sl_java_bridge *)(intptr_t)handle;
    jclass class = (*env)->GetObjectClass(env, clock);
    if ((bridge->read_clock = (*env)->GetMethodID(env, class, "read", "()J")) &&
        (bridge->clock_ticks = (*env)->GetFieldID(env, class, "ticks", "Z")) &&
        (bridge->clock = (*env)->NewGlobalRef(env, clock)))
        sl_follow_clock((sl_server *)(intptr_t)server, (sl_outside_clock){read_edge, bridge});
}
/* NOLINTEND(performance-no-int-to-ptr) */
