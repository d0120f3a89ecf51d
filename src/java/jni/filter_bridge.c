#include "src/java/jni/filter_bridge.h"

#include "src/engine/cluster/cluster.h"

JNIEXPORT jlong JNICALL Java_scanlab_JavaFilters_open(JNIEnv *env, jobject filters, jlong server);
JNIEXPORT void JNICALL Java_scanlab_JavaFilters_free(JNIEnv *env, jclass class, jlong bridge);

#define COMPARATOR "Lorg/apache/hadoop/hbase/filter/ByteArrayComparable;"

static void detach(void *vm)
{
    (*(JavaVM *)vm)->DetachCurrentThread(vm);
}

JNIEnv *sl_java_env(sl_java_bridge *bridge)
{
    JavaVM *vm = bridge->vm;
    JavaVMAttachArgs thread = {.version = JNI_VERSION_1_8, .name = "scanlab"};
    void *env = NULL;
    if ((*vm)->GetEnv(vm, &env, thread.version) == JNI_OK)
        return env;
    if ((*vm)->AttachCurrentThreadAsDaemon(vm, &env, &thread) != JNI_OK)
        return NULL;
    if (pthread_setspecific(bridge->attached, vm) == 0)
        return env;
    detach(vm);
    return NULL;
}

sl_status sl_java_enter(sl_java_bridge *bridge, JNIEnv **out, sl_error *err)
{
    sl_buffer *inbox = &bridge->inbox;
    JNIEnv *env = *out = sl_java_env(bridge);
    if (!env)
        return sl_fail(err, SL_DO_NOT_RETRY, "the JVM does not let the server's thread in");
    if (!sl_buffer_reserve(inbox, 0))
        return sl_out_of_memory(err);
    if (inbox->size > INT32_MAX)
        return sl_fail(err, SL_DO_NOT_RETRY, "the row is too long for a Java array");
    if (inbox->data == bridge->shown_inbox.data && inbox->size <= bridge->shown_inbox.size)
        return SL_OK;
    size_t size = inbox->capacity < INT32_MAX ? inbox->capacity : INT32_MAX;
    jobject view = (*env)->NewDirectByteBuffer(env, inbox->data, (jlong)size);
    if (!view) {
        (*env)->ExceptionClear(env);
        return sl_out_of_memory(err);
    }
    (*env)->SetObjectField(env, bridge->filters, bridge->inbox_field, view);
    (*env)->DeleteLocalRef(env, view);
    bridge->shown_inbox = (sl_bytes){inbox->data, size};
    return SL_OK;
}

sl_status sl_java_take_bytes(JNIEnv *env, jbyteArray array, sl_buffer *out, sl_error *err)
{
    sl_buffer_clear(out);
    if (!array)
        return SL_OK;
    jsize size = (*env)->GetArrayLength(env, array);
    uint8_t *bytes = sl_buffer_extend(out, (size_t)size);
    if (bytes)
        (*env)->GetByteArrayRegion(env, array, 0, size, (jbyte *)bytes);
    (*env)->DeleteLocalRef(env, array);
    return sl_buffer_status(out, err);
}

sl_status sl_java_outcome(sl_java_bridge *bridge, JNIEnv *env, sl_bytes class_name, sl_error *err)
{
    if (!(*env)->ExceptionCheck(env))
        return SL_OK;
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    jbyteArray description = (*env)->CallObjectMethod(env, bridge->filters, bridge->describe, thrown);
    (*env)->ExceptionClear(env);
    (*env)->DeleteLocalRef(env, thrown);
    sl_buffer text = {.memory = bridge->inbox.memory};
    static const sl_status kinds[] = {SL_DO_NOT_RETRY, SL_IO, SL_ILLEGAL_STATE}; /* of JavaFilters.kindOf */
    sl_status status = SL_DO_NOT_RETRY;
    if (sl_java_take_bytes(env, description, &text, NULL) != SL_OK || !text.data) {
        sl_error_set(err, status, "an exception that cannot be described");
    } else {
        status = kinds[text.data[0] - '0'];
        sl_error_set(err, status, "%.*s", (int)text.size - 1, (const char *)text.data + 1);
    }
    sl_error_prefix(err, "%s", sl_show(class_name).text);
    sl_buffer_free(&text);
    return status;
}

sl_status sl_java_parse(sl_java_bridge *bridge, jmethodID parse, sl_bytes class_name, sl_bytes serialized,
                        jobject *out, sl_error *err)
{
    JNIEnv *env;
    *out = NULL;
    sl_status status = sl_buffer_set(&bridge->inbox, serialized, err);
    if (status == SL_OK)
        status = sl_java_enter(bridge, &env, err);
    if (status != SL_OK)
        return status;
    jobject parsed = NULL;
    jbyteArray name = (*env)->NewByteArray(env, (jsize)class_name.size);
    if (name) {
        (*env)->SetByteArrayRegion(env, name, 0, (jsize)class_name.size, (const jbyte *)class_name.data);
        parsed = (*env)->CallObjectMethod(env, bridge->filters, parse, name, (jint)serialized.size);
        (*env)->DeleteLocalRef(env, name);
    }
    status = sl_java_outcome(bridge, env, class_name, err);
    if (status != SL_OK)
        return status;
    *out = (*env)->NewGlobalRef(env, parsed);
    (*env)->DeleteLocalRef(env, parsed);
    return *out ? SL_OK : sl_out_of_memory(err);
}

void sl_java_release(sl_java_bridge *bridge, jobject object)
{
    JNIEnv *env = object ? sl_java_env(bridge) : NULL;
    if (env)
        (*env)->DeleteGlobalRef(env, object);
}

/* Does nothing once an exception is pending. */
static jmethodID find_method(JNIEnv *env, jclass class, const char *name, const char *signature)
{
    return (*env)->ExceptionCheck(env) ? NULL : (*env)->GetMethodID(env, class, name, signature);
}

/* False if it has thrown. */
static bool find_members(sl_java_bridge *bridge, JNIEnv *env, jobject filters)
{
    static const char *const steps[SL_JAVA_STEP_COUNT] = {
        "reset",         "filterRowKey",   "filterAllRemaining", "filterCell",        "getNextCellHint",
        "transformCell", "filterRowCells", "filterRow",          "isFamilyEssential", "traits",
        "setReversed"};
    jclass class = (*env)->GetObjectClass(env, filters);
    jclass calls = (*env)->FindClass(env, "scanlab/JavaFilterCalls");
    for (int i = 0; i < SL_JAVA_STEP_COUNT; i++) {
        bool gives_cells = i >= SL_JAVA_GET_NEXT_CELL_HINT && i <= SL_JAVA_FILTER_ROW_CELLS;
        bridge->steps[i] = find_method(env, calls, steps[i], gives_cells ? "(I)[B" : "(I)I");
    }
    bridge->parse_filter = find_method(env, class, "parseFilter", "([BI)Lscanlab/JavaFilterCalls;");
    bridge->parse_comparator = find_method(env, class, "parseComparator", "([BI)" COMPARATOR);
    bridge->compare = find_method(env, class, "compare", "(" COMPARATOR "IIZ)I");
    bridge->value_of = find_method(env, class, "valueOf", "(" COMPARATOR ")[B");
    bridge->describe = find_method(env, class, "describe", "(Ljava/lang/Throwable;)[B");
    if (bridge->describe)
        bridge->inbox_field = (*env)->GetFieldID(env, class, "inbox", "Ljava/nio/ByteBuffer;");
    return bridge->inbox_field != NULL;
}

static void bridge_free(sl_java_bridge *bridge, JNIEnv *env)
{
    pthread_key_delete(bridge->attached);
    if (bridge->filters)
        (*env)->DeleteGlobalRef(env, bridge->filters);
    if (bridge->clock)
        (*env)->DeleteGlobalRef(env, bridge->clock);
    sl_buffer_free(&bridge->inbox);
    sl_free(&sl_system_allocator, bridge);
}

static sl_status install(sl_java_bridge *bridge, sl_server *server, sl_error *err)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, server, NULL, err);
    if (status == SL_OK)
        view.filters->loader = &bridge->loader;
    return sl_view_end(&view, status);
}

void sl_java_throw(JNIEnv *env, const char *class_name, const char *message)
{
    jclass class = (*env)->ExceptionCheck(env) ? NULL : (*env)->FindClass(env, class_name);
    if (class)
        (*env)->ThrowNew(env, class, message);
}

static jlong fail_to_open(JNIEnv *env, const char *message)
{
    sl_java_throw(env, "java/lang/IllegalStateException", message);
    return 0;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): Java has no pointers */
JNIEXPORT jlong JNICALL Java_scanlab_JavaFilters_open(JNIEnv *env, jobject filters, jlong server)
{
    sl_error err = {SL_NO_MEMORY, "no memory or thread key for Java filters"};
    sl_java_bridge *bridge = sl_alloc_zeroed(&sl_system_allocator, 1, sizeof *bridge);
    if (!bridge || pthread_key_create(&bridge->attached, detach) != 0) {
        sl_free(&sl_system_allocator, bridge);
        return fail_to_open(env, err.message);
    }
    bridge->loader =
        (sl_class_loader){.filter_kind = &sl_java_filter_kind, .load_comparator = sl_java_load_comparator};
    bridge->inbox.memory = &sl_system_allocator;
    if ((*env)->GetJavaVM(env, &bridge->vm) == JNI_OK && find_members(bridge, env, filters))
        bridge->filters = (*env)->NewGlobalRef(env, filters);
    if (bridge->filters && install(bridge, (sl_server *)(intptr_t)server, &err) == SL_OK)
        return (jlong)(intptr_t)bridge;
    bridge_free(bridge, env);
    return fail_to_open(env, err.message);
}

JNIEXPORT void JNICALL Java_scanlab_JavaFilters_free(JNIEnv *env, jclass class, jlong bridge)
{
    (void)class;
    bridge_free((sl_java_bridge *)(intptr_t)bridge, env);
}
/* NOLINTEND(performance-no-int-to-ptr) */
