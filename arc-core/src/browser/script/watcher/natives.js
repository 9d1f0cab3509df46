// The watcher shares a world with the page, and runs before it. It keeps what it needs now, since
// the page may overwrite any built-in later.

/** @type {any} */
export const global = window;
export const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
export const { Error: NativeError, Promise: NativePromise, Proxy: NativeProxy } = window;
export const { stringify } = JSON;
export const { create } = Object;
export const { max } = Math;

/** @type {(method: Function) => (self: unknown, ...args: any[]) => any} */
export const unbound =
  (method) =>
  (self, ...args) =>
    apply(method, self, args);

export const chain = unbound(Promise.prototype.then);
export const listen = unbound(EventTarget.prototype.addEventListener);
export const cut = unbound(String.prototype.slice);
export const later = setTimeout.bind(window);
export const nextFrame = requestAnimationFrame.bind(window);
export const now = performance.now.bind(performance);

/** The host's binding, which the page must not get hold of. @type {((json: string) => void) | undefined} */
const binding = global.__arcReport;
delete global.__arcReport;

/** @param {object} message */
export const report = (message) => binding?.(stringify({ __proto__: null, ...message }));

/**
 * Replaces a method with one that looks the same.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => unknown} replacement
 */
export function wrap(owner, name, replacement) {
  if (owner?.[name]) owner[name] = new NativeProxy(owner[name], { apply: replacement });
}
