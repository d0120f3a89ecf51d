/* The native methods of scanlab.HostDoor, which is the RPC door's host: see src/doors/rpc/host.h. */
#include "src/doors/rpc/host.h"

#include "src/doors/net/network.h"
#include "src/engine/schema/known_keys.h"
#include "src/java/jni/filter_bridge.h"

JNIEXPORT jlong JNICALL Java_scanlab_HostDoor_attach(JNIEnv *env, jobject door, jlong server, jlong bridge);
JNIEXPORT jbyteArray JNICALL Java_scanlab_HostDoor_serve(JNIEnv *env, jclass class, jlong handle, jint server,
                                                         jint caller, jbyteArray header, jbyteArray frame);
JNIEXPORT void JNICALL Java_scanlab_HostDoor_post(JNIEnv *env, jclass class, jlong handle, jlong link,
                                                  jbyteArray frame);
JNIEXPORT void JNICALL Java_scanlab_HostDoor_widen(JNIEnv *env, jclass class, jlong handle, jint reach);
JNIEXPORT jint JNICALL Java_scanlab_HostDoor_kind(JNIEnv *env, jclass class, jbyteArray name);
JNIEXPORT void JNICALL Java_scanlab_HostDoor_free(JNIEnv *env, jclass class, jlong handle);

typedef struct java_host {
    sl_rpc_host host; /* first */
    sl_java_bridge *bridge;
    sl_connection connection; /* each of the host's calls takes a copy */
    jobject door;
    jmethodID take;
} java_host;

static void *as_pointer(jlong handle)
{
    return (void *)(intptr_t)handle; /* NOLINT(performance-no-int-to-ptr): Java has no pointers */
}

/* NULL if it has thrown. */
static jbyteArray to_java(JNIEnv *env, sl_bytes bytes)
{
    if (bytes.size > INT32_MAX) {
        sl_java_throw(env, "java/lang/OutOfMemoryError", "the frame is too long for a Java array");
        return NULL;
    }
    jbyteArray array = (*env)->NewByteArray(env, (jsize)bytes.size);
    if (array && bytes.size > 0)
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)bytes.size, (const jbyte *)bytes.data);
    return array;
}

static bool take(sl_rpc_host *host, const sl_connection *from, sl_bytes connection_header, sl_bytes frame)
{
    java_host *self = (java_host *)host;
    JNIEnv *env = sl_java_env(self->bridge);
    if (!env)
        return false;
    jbyteArray header = to_java(env, connection_header), copy = header ? to_java(env, frame) : NULL;
    if (copy)
        (*env)->CallVoidMethod(env, self->door, self->take, (jlong)from->link, from->server, header, copy);
    bool taken = !(*env)->ExceptionCheck(env);
    (*env)->ExceptionClear(env);
    (*env)->DeleteLocalRef(env, header);
    (*env)->DeleteLocalRef(env, copy);
    return taken;
}

JNIEXPORT jlong JNICALL Java_scanlab_HostDoor_attach(JNIEnv *env, jobject door, jlong server, jlong bridge)
{
    sl_error err = {SL_NO_MEMORY, "no memory for the coprocessors' host"};
    java_host *self = sl_alloc_zeroed(&sl_system_allocator, 1, sizeof *self);
    if (!self || sl_network_connect(as_pointer(server), &self->connection, &err) != SL_OK ||
        !(self->take = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, door), "take", "(JI[B[B)V")) ||
        !(self->door = (*env)->NewGlobalRef(env, door))) {
        sl_free(&sl_system_allocator, self);
        sl_java_throw(env, "java/lang/IllegalStateException", err.message);
        return 0;
    }
    self->host.take = take;
    self->bridge = as_pointer(bridge);
    sl_endpoint *endpoint = self->connection.endpoint;
    pthread_mutex_lock(&endpoint->serving);
    endpoint->host = &self->host;
    pthread_mutex_unlock(&endpoint->serving);
    return (jlong)(intptr_t)self;
}

/* A filter runs under the locks that a call needs. */
static bool is_inside_filter(sl_server *server)
{
    sl_view view;
    return sl_view_end(&view, sl_view_begin_even_if_closed(&view, server, NULL)) != SL_OK;
}

JNIEXPORT jbyteArray JNICALL Java_scanlab_HostDoor_serve(JNIEnv *env, jclass class, jlong handle, jint server,
                                                         jint caller, jbyteArray header, jbyteArray frame)
{
    (void)class;
    sl_connection connection = ((java_host *)as_pointer(handle))->connection;
    connection.server = server;
    if (is_inside_filter(connection.endpoint->server)) {
        sl_java_throw(env, "java/lang/IllegalStateException",
                      "a filter cannot use a region of the server that runs it");
        return NULL;
    }
    sl_buffer own_header = {.memory = &sl_system_allocator}, own_frame = own_header;
    bool copied = sl_java_take_bytes(env, header, &own_header, NULL) == SL_OK &&
                  sl_java_take_bytes(env, frame, &own_frame, NULL) == SL_OK;
    if (copied)
        sl_rpc_serve_for_host(&connection, (sl_rpc_caller)caller, sl_buffer_bytes(&own_header),
                              sl_buffer_bytes(&own_frame));
    jbyteArray reply = NULL;
    if (!copied || connection.output.failed)
        sl_java_throw(env, "java/lang/OutOfMemoryError", "no memory for a region's call");
    else if (!connection.hang_up)
        reply = to_java(env, sl_buffer_bytes(&connection.output));
    sl_buffer_free(&connection.output);
    sl_buffer_free(&own_header);
    sl_buffer_free(&own_frame);
    return reply;
}

JNIEXPORT void JNICALL Java_scanlab_HostDoor_post(JNIEnv *env, jclass class, jlong handle, jlong link,
                                                  jbyteArray frame)
{
    (void)class;
    sl_endpoint *endpoint = ((java_host *)as_pointer(handle))->connection.endpoint;
    sl_buffer reply = {.memory = &sl_system_allocator};
    bool sends = frame && sl_java_take_bytes(env, frame, &reply, NULL) == SL_OK;
    sl_network_post(endpoint, (uint64_t)link, sends ? &(sl_bytes){reply.data, reply.size} : NULL);
    sl_buffer_free(&reply);
}

JNIEXPORT void JNICALL Java_scanlab_HostDoor_widen(JNIEnv *env, jclass class, jlong handle, jint reach)
{
    (void)env;
    (void)class;
    ((java_host *)as_pointer(handle))->host.reach = (sl_rpc_reach)reach;
}

/* An index into Door.Kind. */
JNIEXPORT jint JNICALL Java_scanlab_HostDoor_kind(JNIEnv *env, jclass class, jbyteArray name)
{
    (void)class;
    sl_buffer text = {.memory = &sl_system_allocator};
    if (sl_java_take_bytes(env, name, &text, NULL) != SL_OK)
        sl_java_throw(env, "java/lang/OutOfMemoryError", "no memory for a name");
    jint kind = sl_find_class(&sl_idle_coprocessors, sl_buffer_bytes(&text)) >= 0 ? 1
                : sl_find_class(&sl_stock_endpoints, sl_buffer_bytes(&text)) >= 0 ? 2
                                                                                  : 0;
    sl_buffer_free(&text);
    return kind;
}

/* After the server has closed. */
JNIEXPORT void JNICALL Java_scanlab_HostDoor_free(JNIEnv *env, jclass class, jlong handle)
{
    (void)class;
    java_host *self = as_pointer(handle);
    (*env)->DeleteGlobalRef(env, self->door);
    sl_free(&sl_system_allocator, self);
}
