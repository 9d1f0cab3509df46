// Tells `work` of timers, requests and messages as the page starts them.

import { apply, construct, create, cut, global, later, listen, NativeProxy, chain, wrap } from "./natives.js";
import { MAX_DELAY_MS, work } from "./work.js";

/** The ellipsis lets the host mask a secret that is cut. @type {(url: string) => string} */
const shortened = (url) => (url.length > 200 ? `${cut(url, 0, 200)}…` : url);

/**
 * @param {string[]} starts
 * @param {string[]} cancels
 * @param {(args: any[]) => number} delayOf
 */
function watchTimers(starts, cancels, delayOf) {
  /** @type {Record<number, () => void>} */
  const releases = create(null);
  for (const name of starts) {
    wrap(window, name, (native, self, args) => {
      const callback = args[0];
      if (typeof callback !== "function") return apply(native, self, args);
      const { release, fire } = work.timer(delayOf(args));
      args[0] = function (/** @type {unknown[]} */ ...given) {
        delete releases[id];
        fire();
        return apply(callback, this, given);
      };
      /** @type {number} */
      const id = apply(native, self, args);
      releases[id] = release;
      return id;
    });
  }
  for (const name of cancels) {
    wrap(window, name, (native, self, args) => {
      releases[args[0]]?.();
      delete releases[args[0]];
      return apply(native, self, args);
    });
  }
  // A frame that goes away takes its timers with it.
  listen(window, "pagehide", () => {
    for (const id in releases) releases[id]();
  });
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, args: any[]) => unknown} urlOf
 */
function watchPromise(owner, name, urlOf) {
  wrap(owner, name, (native, self, args) => {
    const [promise, cause] = [apply(native, self, args), work.cause()];
    const release = work.hold(shortened(`${urlOf(self, args)}`), cause);
    const end = () => {
      release();
      work.resume(cause);
    };
    // The page gets the derived promise, so that a rejection that it ignores is still reported.
    return chain(
      promise,
      (/** @type {unknown} */ value) => {
        end();
        return value;
      },
      (/** @type {unknown} */ error) => {
        end();
        throw error;
      },
    );
  });
}

function watchRequests() {
  watchPromise(window, "fetch", (_, args) => args[0]?.url ?? args[0]);
  for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    watchPromise(Response.prototype, name, (response) => response.url);
  }
  const url = Symbol();
  wrap(XMLHttpRequest.prototype, "open", (native, request, args) => {
    request[url] = args[1];
    return apply(native, request, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (native, request, args) => {
    work.own(request);
    apply(native, request, args);
    if (request.readyState === 4) return;
    listen(request, "loadend", work.hold(shortened(`${request[url]}`)), { once: true });
  });
}

/** A message may or may not be answered, so it is given as long as a timer. */
function watchMessages() {
  /** @type {Parameters<typeof wrap>[2]} */
  const send = (native, channel, args) => {
    apply(native, channel, args);
    work.own(channel);
    if (!work.cause()) return;
    const { release } = work.timer(MAX_DELAY_MS);
    listen(channel, "message", release, { once: true });
    later(release, MAX_DELAY_MS);
  };
  wrap(WebSocket.prototype, "send", send);
  wrap(Worker.prototype, "postMessage", send);
  for (const name of ["WebSocket", "EventSource"]) {
    global[name] = new NativeProxy(global[name], {
      construct(native, args, target) {
        const socket = construct(native, args, target);
        work.own(socket);
        return socket;
      },
    });
  }
}

/** `document.getAnimations` does not see into the shadow roots of web components. */
function watchAnimations() {
  wrap(Element.prototype, "animate", (native, el, args) => {
    const animation = apply(native, el, args);
    const length = animation.effect.getComputedTiming().endTime;
    if (length <= MAX_DELAY_MS) {
      const { release, fire } = work.timer(length);
      listen(animation, "finish", fire);
      later(release, length + 100);
    }
    return animation;
  });
}

export function watchSources() {
  watchTimers(["setTimeout", "setInterval"], ["clearTimeout", "clearInterval"], (args) => +args[1] || 0);
  watchTimers(["requestAnimationFrame"], ["cancelAnimationFrame"], () => 16);
  watchRequests();
  watchMessages();
  watchAnimations();
}
