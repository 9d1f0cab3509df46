/*
 * Arc's C ABI. Generated from arc-ffi/src: to update it, run `ARC_BLESS=1 tests/run.sh --test ffi`.
 *
 * All text is UTF-8. What Arc returns is JSON, an envelope or an event, which the caller owns and
 * gives back to arc_string_free. An out-parameter with nothing to return is set to NULL.
 *
 * Threads may share any handle. Free handles in whatever order suits you, each once no thread
 * uses it. A null pointer gives ARC_BAD_CALL; any other pointer must be valid.
 */

#ifndef ARC_H
#define ARC_H

#include <stdint.h>

/**
 * The version of the ABI that this header declares. It goes up when functions are added; none is ever changed.
 */
#define ARC_ABI_VERSION 1

/**
 * A name in a room, which can call tools and do nothing else.
 */
typedef struct ArcAgent ArcAgent;

/**
 * The events of all of a host's rooms. It counts as a listener for UI commands until it is freed.
 */
typedef struct ArcEvents ArcEvents;

/**
 * Owns rooms, their processes and a state directory. The operator's handle.
 */
typedef struct ArcHost ArcHost;

/**
 * How a function ended: one of the `ARC_` constants.
 */
typedef int32_t ArcStatus;

/**
 * Done.
 */
#define ARC_DONE 0

/**
 * Refused or failed. The envelope has the code.
 */
#define ARC_REFUSED 1

/**
 * A null pointer, or a string that is not UTF-8 or not the JSON that is asked for. Nothing was done.
 */
#define ARC_BAD_CALL 2

/**
 * No event came in time.
 */
#define ARC_NO_EVENT 3

/**
 * The host has shut down.
 */
#define ARC_SHUT_DOWN 4

/**
 * A bug in Arc. The handle can still be used.
 */
#define ARC_PANIC 5

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The `ARC_ABI_VERSION` of the library that was loaded.
 */
uint32_t arc_abi_version(void);

/**
 * Frees a string that Arc handed out. Accepts NULL.
 */
void arc_string_free(char *string);

/**
 * Opens the agent `{"workspace": DIR, "name": NAME}`, or with `"room_id"` in place of `"workspace"`.
 * `error_json` may be NULL.
 */
ArcStatus arc_agent_open(struct ArcHost *host,
                         const char *agent_json,
                         struct ArcAgent **agent,
                         char **error_json);

/**
 * Lists the agent's tools as `data.tools`, with `data.instructions` for the model.
 */
ArcStatus arc_tools(struct ArcAgent *agent, char **reply_json);

/**
 * Calls a tool, and blocks until it answers.
 */
ArcStatus arc_call(struct ArcAgent *agent, const char *tool, const char *arguments_json, char **reply_json);

/**
 * Ends this handle's calls in flight with `cancelled`. Later calls work.
 */
void arc_cancel(struct ArcAgent *agent);

/**
 * Frees the handle. The agent's browser session stays open. Accepts NULL.
 */
void arc_agent_free(struct ArcAgent *agent);

/**
 * Starts to listen.
 */
ArcStatus arc_events_open(struct ArcHost *host, struct ArcEvents **events);

/**
 * From now on, also hands out an event of type `call` for each call that an agent makes.
 */
ArcStatus arc_events_include_calls(struct ArcEvents *events);

/**
 * Waits up to `timeout_ms` for the next event. `*event_json` is NULL unless the status is `ARC_DONE`.
 * The events from before a shutdown are still handed out; after them comes `ARC_SHUT_DOWN`.
 */
ArcStatus arc_next_event(struct ArcEvents *events, uint32_t timeout_ms, char **event_json);

/**
 * Stops listening and frees the handle. Accepts NULL.
 */
void arc_events_free(struct ArcEvents *events);

/**
 * Opens a host from `{"state_dir"?: DIR, "max_sessions"?: N, "room_quota"?: BYTES}`.
 * Without a state directory nothing outlasts it. `error_json` may be NULL.
 */
ArcStatus arc_host_open(const char *config_json, struct ArcHost **host, char **error_json);

/**
 * Runs one of the operator's commands, such as `{"op": "room.set", "workspace": DIR, "access": "full"}`.
 */
ArcStatus arc_operate(struct ArcHost *host, const char *operation_json, char **reply_json);

/**
 * Ends every call, wait, server and browser of the host. Any thread may call it, and more than once.
 */
void arc_shutdown(struct ArcHost *host);

/**
 * Shuts the host down and frees the handle. Accepts NULL.
 */
void arc_host_free(struct ArcHost *host);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ARC_H */
