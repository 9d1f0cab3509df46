/* Bad calls, shared handles, and every order of freeing. Runs in a folder that has plan.md. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "arc.h"

#define AGENT "{\"workspace\": \".\", \"name\": \"c\"}"
#define READ "{\"path\": \"plan.md\"}"

static ArcHost *host;
static ArcAgent *agent;
static ArcEvents *events;

/* The call has this status, and hands out a string with `words` in it. */
#define EXPECT(status, words, call)                  \
    do {                                             \
        char *out;                                   \
        assert((call) == (status));                  \
        assert(out && strstr(out, words));           \
        arc_string_free(out);                        \
    } while (0)

static void open_all(void) {
    assert(arc_host_open("{}", &host, NULL) == ARC_DONE);
    assert(arc_agent_open(host, AGENT, &agent, NULL) == ARC_DONE);
    assert(arc_events_open(host, &events) == ARC_DONE);
}

static void bad_calls(void) {
    ArcHost *no_host;
    ArcAgent *no_agent;
    ArcEvents *no_events;
    char *event;
    EXPECT(ARC_BAD_CALL, "null", arc_host_open(NULL, &no_host, &out));
    EXPECT(ARC_BAD_CALL, "null", arc_host_open("{}", NULL, &out));
    EXPECT(ARC_BAD_CALL, "state_dir", arc_host_open("{\"statedir\": \"x\"}", &no_host, &out));
    EXPECT(ARC_REFUSED, "storage", arc_host_open("{\"state_dir\": \"plan.md\"}", &no_host, &out));
    EXPECT(ARC_BAD_CALL, "null", arc_agent_open(NULL, AGENT, &no_agent, &out));
    EXPECT(ARC_BAD_CALL, "workspace", arc_agent_open(host, "{\"name\": \"c\"}", &no_agent, &out));
    EXPECT(ARC_REFUSED, "not_found", arc_agent_open(host, "{\"room_id\": \"x\", \"name\": \"c\"}", &no_agent, &out));
    assert(!no_host && !no_agent);

    EXPECT(ARC_BAD_CALL, "null", arc_call(NULL, "read_file", READ, &out));
    EXPECT(ARC_BAD_CALL, "null", arc_call(agent, NULL, READ, &out));
    EXPECT(ARC_BAD_CALL, "null", arc_call(agent, "read_file", NULL, &out));
    EXPECT(ARC_BAD_CALL, "UTF-8", arc_call(agent, "read\xff", READ, &out));
    EXPECT(ARC_BAD_CALL, "arguments_json", arc_call(agent, "read_file", "{path", &out));
    EXPECT(ARC_REFUSED, "\"ok\":false", arc_call(agent, "read_file", "{\"path\": \"a\\u0000.md\"}", &out));
    EXPECT(ARC_REFUSED, "unknown_tool", arc_call(agent, "room.set", "{}", &out));
    EXPECT(ARC_BAD_CALL, "null", arc_operate(NULL, "{}", &out));
    EXPECT(ARC_REFUSED, "`op`", arc_operate(host, "{}", &out));
    EXPECT(ARC_BAD_CALL, "null", arc_tools(NULL, &out));
    assert(arc_call(agent, "read_file", READ, NULL) == ARC_BAD_CALL);
    assert(arc_events_open(NULL, &no_events) == ARC_BAD_CALL && arc_events_open(host, NULL) == ARC_BAD_CALL);
    assert(arc_next_event(NULL, 0, &event) == ARC_BAD_CALL && arc_next_event(events, 0, NULL) == ARC_BAD_CALL);
    assert(arc_next_event(events, 1, &event) == ARC_NO_EVENT && !event);

    arc_cancel(NULL), arc_shutdown(NULL), arc_string_free(NULL);
    arc_events_free(NULL), arc_agent_free(NULL), arc_host_free(NULL);
}

static void *read_often(void *unused) {
    for (int i = 0; i < 5; i++) EXPECT(ARC_DONE, "9 March", arc_call(agent, "read_file", READ, &out));
    EXPECT(ARC_DONE, "Move the launch", arc_call(agent, "git_log", "{}", &out));
    EXPECT(ARC_DONE, "plan.md", arc_call(agent, "search_documents", "{\"query\": \"launch\"}", &out));
    return unused;
}

static void *wait_for_ever(void *unused) {
    char *event;
    assert(arc_next_event(events, UINT32_MAX, &event) == ARC_SHUT_DOWN);
    return unused;
}

static void threads(void) {
    pthread_t readers[8], waiter;
    pthread_create(&waiter, NULL, wait_for_ever, NULL);
    arc_cancel(agent); /* Nothing is in flight, so the calls below are not affected. */
    for (int i = 0; i < 8; i++) pthread_create(&readers[i], NULL, read_often, NULL);
    for (int i = 0; i < 8; i++) pthread_join(readers[i], NULL);
    arc_shutdown(host);
    arc_shutdown(host);
    pthread_join(waiter, NULL);
    EXPECT(ARC_SHUT_DOWN, "cancelled", arc_call(agent, "read_file", READ, &out));
    EXPECT(ARC_SHUT_DOWN, "cancelled", arc_operate(host, "{\"op\": \"room.list\"}", &out));
}

static void free_in_order(const char *order) {
    for (; *order; order++) {
        if (*order == 'h') arc_host_free(host);
        if (*order == 'e') arc_events_free(events);
        if (*order == 'a') arc_agent_free(agent);
        if (*order == 'h' && strchr(order, 'a')) EXPECT(ARC_SHUT_DOWN, "cancelled", arc_tools(agent, &out));
    }
}

int main(void) {
    assert(arc_abi_version() == ARC_ABI_VERSION);
    open_all();
    bad_calls();
    threads();
    free_in_order("eah");
    const char *orders[] = {"hae", "hea", "ahe", "aeh", "eha"};
    for (int i = 0; i < 5; i++) open_all(), free_in_order(orders[i]);
    puts("done");
}
