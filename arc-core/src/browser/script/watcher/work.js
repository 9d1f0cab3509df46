// Which of the page's work descends from the agent's action, and whether it is done.
//
// JavaScript cannot ask what caused the running task. So callbacks are tagged when they are
// scheduled, and whatever is not known to be older than the action counts as part of it.

import {
  create,
  getOwnPropertyDescriptor,
  global,
  later,
  listen,
  max,
  NativeError,
  NativePromise,
  nextFrame,
  now,
  chain,
  unbound,
} from "./natives.js";

/** Longer timers are not waited for, nor is a loop of timers once its delays add up to more. */
export const MAX_DELAY_MS = 300;
const MAX_ANIMATION_MS = 1000;
/** How many promise jobs after a callback still count as its own. */
const CONTINUATIONS = 32;
const MOVES = /opacity|transform|translate|scale|height|width|top|left|right|bottom|margin|visibility/i;

const currentEvent = unbound(getOwnPropertyDescriptor(window, "event")?.get ?? (() => undefined));
const [tag, tagOf] = [unbound(WeakMap.prototype.set), unbound(WeakMap.prototype.get)];
const resolved = NativePromise.resolve();
const whenIdle = global.scheduler?.postTask.bind(global.scheduler);

class Work {
  /** Counts the actions. Loading the document is the first. */
  action = 1;
  /** @type {Record<number, string>} */
  #pending = create(null);
  /** How long each line of code has kept the action waiting. @type {Record<string, number>} */
  #delays = create(null);
  /** Requests, sockets and animations, by the action that used them. @type {WeakMap<object, number>} */
  #owners = new WeakMap();
  #issued = 0;
  #foreign = 0;
  #begun = 0;
  #active = 0;
  /**
   * How many more looks take new animations for the action's: the one after its code has run, and
   * the one a frame later. The clock alone would miss what slow code or a busy machine starts late.
   */
  #looks = 0;

  begin() {
    this.action++;
    this.#pending = create(null);
    this.#delays = create(null);
    this.#foreign = 0;
    this.#begun = now();
    this.touch();
  }

  touch() {
    this.#active = now();
    this.#looks = 2;
  }

  /** The action that the running code descends from, or 0. */
  cause() {
    const target = currentEvent(window)?.target;
    const owner = target ? tagOf(this.#owners, target) : undefined;
    return this.#foreign || (owner !== undefined && owner !== this.action) ? 0 : this.action;
  }

  /** Makes the events of a request or a socket descend from the running code. @param {object} target */
  own(target) {
    tag(this.#owners, target, this.cause());
  }

  /**
   * Makes the running callback, and the promise jobs that it sets off, descend from `cause`.
   * @param {number} cause
   */
  resume(cause) {
    const turn = cause === this.action ? 0 : ++this.#issued;
    this.#foreign = turn;
    let left = CONTINUATIONS;
    const hop = () => {
      if (this.#foreign !== turn) return;
      if (left-- > 0) chain(resolved, hop);
      else this.#foreign = 0;
    };
    if (turn) chain(resolved, hop);
  }

  /**
   * Keeps the action waiting, if it is the cause, until the returned function is called.
   * @param {string} what
   */
  hold(what, cause = this.cause()) {
    const [pending, id] = [this.#pending, ++this.#issued];
    if (cause === this.action) pending[id] = what;
    return () => {
      if (id in this.#pending) this.touch();
      delete pending[id];
    };
  }

  /**
   * Like `hold`, for a timer. One that is too long, or that goes round in a loop, has no cause.
   * @param {number} delay
   */
  timer(delay) {
    let cause = delay > MAX_DELAY_MS ? 0 : this.cause();
    const [delays, site] = [this.#delays, cause ? `${new NativeError().stack}` : ""];
    const spent = (delays[site] ?? 0) + max(delay, 16);
    if (delays[site] > MAX_DELAY_MS) cause = 0;
    const release = this.hold("a timer", cause);
    const fire = () => {
      if (cause && !(delays[site] > spent)) delays[site] = spent;
      release();
      this.resume(cause);
      // An interval is waited for once.
      cause = 0;
    };
    return { release, fire };
  }

  /** Whether something that the action set off is still sliding or fading. */
  #animating() {
    const latest = this.#looks-- > 0 ? Number.POSITIVE_INFINITY : this.#active + 100;
    /** @param {Animation} animation */
    const isOwn = (animation) => {
      const start = Number(animation.startTime ?? now());
      if (start >= this.#begun - 20 && start <= latest) tag(this.#owners, animation, this.action);
      return tagOf(this.#owners, animation) === this.action;
    };
    try {
      return document.getAnimations().filter(isOwn).some(movesBriefly);
    } catch {
      return false;
    }
  }

  /** What is pending, one thing on each line. */
  #list() {
    let [list, room] = [
      this.action === 1 && document.readyState !== "complete" ? "the page's load\n" : "",
      20,
    ];
    for (const id in this.#pending) if (room-- > 0) list += `${this.#pending[id]}\n`;
    return list || (this.#animating() ? "an animation\n" : "");
  }

  isWorking() {
    return this.#list() !== "";
  }

  /** Resolves when a frame has been drawn. @returns {Promise<void>} */
  drawn() {
    return new NativePromise(afterFrame);
  }

  /**
   * Resolves when nothing has been pending for a frame, or else after `limit` with what is.
   * @param {number} limit
   * @returns {Promise<string>}
   */
  settled(limit) {
    const end = now() + limit;
    return new NativePromise((resolve) => {
      /** @param {number} calmSince */
      const check = (calmSince) => {
        const [pending, time] = [this.#list(), now()];
        if (pending ? time >= end : calmSince > this.#active || (calmSince > 0 && time >= end))
          resolve(pending);
        else if (pending) later(() => check(0), 8);
        else afterFrame(() => check(time + 0.001));
      };
      check(0);
    });
  }
}

/** @param {Animation} animation */
function movesBriefly(animation) {
  const effect = /** @type {KeyframeEffect} */ (animation.effect);
  return (
    animation.playState === "running" &&
    Number(effect.getComputedTiming().endTime) <= MAX_ANIMATION_MS &&
    effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => MOVES.test(key)))
  );
}

/**
 * Runs once a frame has been drawn and the tasks that it queued have run.
 * @param {() => void} callback
 */
function afterFrame(callback) {
  let waiting = true;
  const once = () => {
    if (waiting) callback();
    waiting = false;
  };
  nextFrame(() => (whenIdle ? whenIdle(once, { priority: "background" }) : later(once)));
  later(once, 100);
}

/** Same-origin frames share the top document's. @returns {Work} */
function sharedWork() {
  try {
    return global.top.__arcWork ?? new Work();
  } catch {
    return new Work();
  }
}

export const work = sharedWork();

export function watchInput() {
  const touch = () => work.touch();
  for (const type of ["pointermove", "pointerup", "keyup", "input", "load"])
    listen(window, type, touch, true);
  if (window === top) return;
  // A frame of another origin has work of its own, which its reader asks about.
  listen(window, "arc:begin", () => work.begin());
  listen(
    window,
    "arc:working",
    (/** @type {Event} */ question) => work.isWorking() && question.preventDefault(),
  );
}
