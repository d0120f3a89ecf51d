#include "tests/hardening/visits.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "src/doors/rpc/common.pb-c.h"
#include "tests/doors/thrift/client.h"

void furnish(sl_server *server)
{
    cluster c = {.server = server, .arena = {.memory = &sl_system_allocator}};
    step(&c, "{'op':'clock','set':1000}");
    step(&c, "{'op':'create','table':'t','families':[{'NAME':'f','VERSIONS':3},{'NAME':'g'}]}");
    step(&c, "{'op':'load','table':'t','prefix':'k','rows':3,'columns':['f:q','g:q'],'value_bytes':12}");
    step(&c, "{'op':'flush','table':'t'}");
    step(&c, "{'op':'put','table':'t','row':'k3','cells':[['f:q',null,'in memstore']]}");
    sl_arena_free(&c.arena);
}

sl_status open_every_door(sl_server *server, int ports[DOORS], sl_error *err)
{
    sl_status status = SL_OK;
    for (int door = 0; door < DOORS && status == SL_OK; door++)
        status = sl_listen(server, (sl_door)door, NULL, 0, &ports[door], err);
    return status;
}

void add_call(sl_buffer *out, cluster *c, const char *method, const char *request)
{
    sl_bytes bytes = encode(c, request);
    SlPb__Empty *message = sl_pb__empty__unpack(NULL, bytes.size, bytes.data);
    wire_add_call(out, 1, 0, method, message, (sl_bytes){0});
    sl_pb__empty__free_unpacked(message, NULL);
}

static void plan_data_calls(sl_buffer *out, cluster *c)
{
    static const char *const calls[][2] = {
        {"Mutate", "1{%s} 2{1:'rpc' 2:2 3{1:'f' 2{1:'q' 2:'v'}}} 3{1:'rpc' 2:'f' 3:'none' 4:2 "
                   "5{1:'org.apache.hadoop.hbase.filter.BinaryComparator' 2{1{}}}}"},
        {"Mutate", "1{%s} 2{1:'rpc' 2:0 3{1:'g' 2{1:'q' 2:'+'}} 9:7} 4:7"},
        {"Multi", "1{1{%s} 3{1:0 2{1:'rpc' 2:3 3{1:'g' 2{4:2}}}} 3{1:1 3{1:'k3'}}}"},
        {"Scan", "1{%s} 2{3:'k' 4:'l' 5{1:'org.apache.hadoop.hbase.filter.PrefixFilter' 2{1:'k0'}}} 4:9 9:1"},
        {"Get", "1{%s} 2{1:'" KEPT_ROW "' 2{1:'f'}}"},
    };
    const char *region = text(c, "1:1 2:'%s'", region_name(c, "t", 0));
    wire_add_greeting(out, "ClientService", WIRE_CODEC);
    for (size_t i = 0; i < SL_COUNT_OF(calls); i++)
        add_call(out, c, calls[i][0], text(c, calls[i][1], region));
}

static void plan_meta_scan(sl_buffer *out, cluster *c)
{
    wire_add_greeting(out, "ClientService", NULL);
    add_call(out, c, "Scan", "1{1:1 2:'hbase:meta,,1'} 2{1{1:'info' 2:'state'}} 4:5 5:1");
}

static void plan_master_calls(sl_buffer *out, cluster *c)
{
    wire_add_greeting(out, MASTER, WIRE_CODEC);
    add_call(out, c, "GetTableState", "1{" TABLE("t") "}");
    add_call(out, c, "GetTableDescriptors", "1{" TABLE("t") "}");
}

static void plan_zookeeper_calls(sl_buffer *out)
{
    enum {
        CONNECT_SIZE = 28,
        GET_DATA = 4,
    };
    sl_bytes path = sl_text("/hbase/hbaseid");
    sl_buffer_add_u32(out, CONNECT_SIZE);
    sl_buffer_add(out, (sl_bytes){(const uint8_t[CONNECT_SIZE]){0}, CONNECT_SIZE});
    sl_buffer_add_u32(out, (uint32_t)(3 * sizeof(uint32_t) + path.size + 1));
    sl_buffer_add_u32(out, 1);
    sl_buffer_add_u32(out, GET_DATA);
    sl_buffer_add_u32(out, (uint32_t)path.size);
    sl_buffer_add(out, path);
    sl_buffer_add_u8(out, 0);
}

static void plan_thrift_calls(sl_buffer *out)
{
    static const char *const calls[][2] = {
        {"mutateRow", "1:'t' 2:'thrift' 3:[{2:'f:q' 3:'v'}]"},
        {"atomicIncrement", "1:'t' 2:'count' 3:'f:n' 4:1L"},
        {"getColumnDescriptors", "1:'t'"},
        {"scannerOpenWithScan", "1:'t' 2:{1:'k' 2:'l' 6:'KeyOnlyFilter()'}"},
        {"scannerGetList", "1:0 2:2"},
        {"scannerGetList", "1:1 2:2"},
        {"getRow", "1:'t' 2:'" KEPT_ROW "'"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(calls); i++) {
        sl_buffer request = encode_call(FRAMED_COMPACT, calls[i][0], calls[i][1]);
        sl_buffer_add(out, sl_buffer_bytes(&request));
        sl_buffer_free(&request);
    }
}

static void plan_steps(sl_buffer *out)
{
    static const char steps[] =
        "{'op':'explain','on':true}\n"
        "{'op':'put','table':'t','row':'step','cells':[['f:q',null,'v']]}\n"
        "{'op':'flush','table':'t'}\n"
        "{'op':'fault','table':'t','kind':'lease_lapsed'}\n"
        "{'op':'scan','table':'t','prefix':'k','caching':2,'explain':true,'filter':['PageFilter',9]}\n"
        "{'op':'major_compact','table':'t'}\n"
        "{'op':'warnings'}\n"
        "{'op':'cache_contents'}\n"
        "{'op':'get','table':'t','rows':['" KEPT_ROW "']}\n";
    for (const char *at = steps; *at; at++)
        sl_buffer_add_u8(out, *at == '\'' ? '"' : (uint8_t)*at);
}

void plan_visits(visit visits[VISITS])
{
    sl_error err;
    cluster c = {.arena = {.memory = &sl_system_allocator}};
    assert_ok(sl_server_open(NULL, &c.server, &err));
    furnish(c.server);
    const sl_buffer none = {.memory = &sl_system_allocator};
    visits[0] = (visit){"data", SL_DOOR_RPC, none, KEPT_VALUE};
    visits[1] = (visit){"meta", SL_DOOR_RPC, none, "OPEN"};
    visits[2] = (visit){"master", SL_DOOR_RPC, none, "VERSIONS"};
    visits[3] = (visit){"zookeeper", SL_DOOR_ZOOKEEPER, none, "5ca91ab0"};
    visits[4] = (visit){"thrift", SL_DOOR_THRIFT, none, KEPT_VALUE};
    visits[5] = (visit){"control", SL_DOOR_CONTROL, none, "\"count\":1,"};
    plan_data_calls(&visits[0].requests, &c);
    plan_meta_scan(&visits[1].requests, &c);
    plan_master_calls(&visits[2].requests, &c);
    plan_zookeeper_calls(&visits[3].requests);
    plan_thrift_calls(&visits[4].requests);
    plan_steps(&visits[5].requests);
    sl_server_close(c.server);
    sl_arena_free(&c.arena);
}

void forget_visits(visit visits[VISITS])
{
    for (int i = 0; i < VISITS; i++)
        sl_buffer_free(&visits[i].requests);
}

int connect_to(int port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct timeval patience = {.tv_sec = 300};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

bool receive_more(int fd, sl_buffer *reply)
{
    enum {
        CHUNK = 16 * 1024,
    };
    ssize_t got = sl_buffer_reserve(reply, CHUNK) ? recv(fd, reply->data + reply->size, CHUNK, 0) : 0;
    reply->size += got > 0 ? (size_t)got : 0;
    return got > 0;
}

sl_buffer exchange(int port, sl_bytes requests)
{
    sl_buffer reply = {.memory = &sl_system_allocator};
    int fd = connect_to(port);
    if (fd < 0)
        return reply;
    send(fd, requests.data, requests.size, MSG_NOSIGNAL);
    shutdown(fd, SHUT_WR);
    while (receive_more(fd, &reply))
        continue;
    close(fd);
    return reply;
}

bool holds(const sl_buffer *reply, const char *part)
{
    for (size_t at = 0; at < reply->size; at++)
        if (sl_bytes_start_with((sl_bytes){reply->data + at, reply->size - at}, sl_text(part)))
            return true;
    return false;
}

bool kept_row_is_intact(sl_server *server)
{
    sl_result *row;
    sl_scan *all = sl_scan_new();
    bool intact = sl_get(server, "t", sl_text(KEPT_ROW), all, &row, NULL) == SL_OK &&
                  sl_result_count(row) == 2 &&
                  sl_bytes_equal(sl_cell_value(sl_result_cell(row, 0)), sl_text(KEPT_VALUE));
    sl_result_free(row);
    sl_scan_free(all);
    return intact;
}
