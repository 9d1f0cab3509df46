/*
 * Searches a folder and, given a port, serves it, opens it in Chromium and shows the operator a screenshot.
 *
 *   cc arc-ffi/examples/main_job.c -Iarc-ffi/include -Ltarget/release -larc_ffi -o main_job
 *   LD_LIBRARY_PATH=target/release ./main_job "$PWD/docs" "token budget" 8765
 */
#include <stdio.h>
#include <stdlib.h>

#include "arc.h"

/* Prints and frees what a function handed out, and gives up unless it was done. */
static void show(ArcStatus status, char **json) {
    if (*json) puts(*json);
    arc_string_free(*json);
    if (status != ARC_DONE) exit(EXIT_FAILURE);
}

/* A real program builds these with a JSON library, which also escapes the strings. */
#define JSON(...) (snprintf(request, sizeof request, __VA_ARGS__), request)

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: main_job ABSOLUTE_FOLDER QUERY [PORT]\n", stderr);
        return 2;
    }
    const char *folder = argv[1], *query = argv[2], *port = argv[3];
    char request[8192], *reply;
    ArcHost *host;
    ArcAgent *agent;
    ArcEvents *events;

    show(arc_host_open("{}", &host, &reply), &reply);
    show(arc_agent_open(host, JSON("{\"workspace\": \"%s\", \"name\": \"c\"}", folder), &agent, &reply), &reply);
    show(arc_call(agent, "search_documents", JSON("{\"query\": \"%s\", \"limit\": 1}", query), &reply), &reply);

    if (port) {
        show(arc_operate(host, JSON("{\"op\": \"room.set\", \"workspace\": \"%s\", \"access\": \"full\"}", folder), &reply),
             &reply);
        show(arc_call(agent, "arc_preview_target",
                      JSON("{\"action\": \"register\", \"name\": \"site\", \"cwd\": \"%s\", \"port\": %s, \"argv\":"
                           " [\"python3\", \"-m\", \"http.server\", \"%s\", \"--bind\", \"127.0.0.1\"]}",
                           folder, port, port),
                      &reply),
             &reply);
        show(arc_call(agent, "arc_browser_open", JSON("{\"url\": \"http://127.0.0.1:%s/\"}", port), &reply), &reply);
        show(arc_call(agent, "arc_browser_screenshot", "{\"alt\": \"The front page\"}", &reply), &reply);
    }

    if (arc_events_open(host, &events) != ARC_DONE) return EXIT_FAILURE;
    show(arc_call(agent, "arc_ui_command", "{\"verb\": \"open_rail_tab\", \"tab\": \"receipts\"}", &reply), &reply);
    show(arc_next_event(events, 1000, &reply), &reply);

    arc_events_free(events);
    arc_agent_free(agent);
    arc_host_free(host); /* Also stops the server and the browser. */
    return EXIT_SUCCESS;
}
