// Holds carets and animations still for a screenshot, so that an unchanged page gives the same pixels.
// No element changes and no animation ends, so the page can tell almost nothing.

import { focused, is, isFrame, shadowOf } from "./dom.js";

/** An animation up to this long is a transition from one state to another, which is waited for. */
const BRIEF_MS = 1000;

/**
 * The document, with its shadow roots and the documents of its frames.
 * @param {Document | ShadowRoot} root
 * @returns {(Document | ShadowRoot)[]}
 */
function treesIn(root) {
  const trees = [root];
  for (const el of root.querySelectorAll("*")) {
    const inner = isFrame(el) ? el.contentDocument : shadowOf(el);
    if (inner) trees.push(...treesIn(inner));
  }
  return trees;
}

/** One that follows scrolling has no time in milliseconds. @param {(Document | ShadowRoot)[]} trees */
const runningIn = (trees) =>
  trees
    .flatMap((tree) => tree.getAnimations())
    .filter(
      (each) => each.playState === "running" && each.playbackRate && typeof each.currentTime === "number",
    );

/** @type {(animation: Animation) => number} */
const endOf = (animation) => Number(animation.effect?.getComputedTiming().endTime ?? 0);

/** Whether a brief animation has yet to end. */
export const isInTransition = () => runningIn(treesIn(document)).some((each) => endOf(each) <= BRIEF_MS);

/**
 * Puts an animation at a fixed time: its end if it has one, or else its start. If its element is more
 * opaque at another, as a toast that fades out is, that is taken, so that nothing drops out of the picture.
 * @param {Animation} animation
 */
function pin(animation) {
  const effect = /** @type {KeyframeEffect} */ (animation.effect);
  const { delay = 0, duration } = effect.getComputedTiming();
  const start = Math.max(delay, 0);
  // At the very end it would finish, and the page would act on that.
  const times = [endOf(animation) - 0.01, start, start + Number(duration) / 2].filter(Number.isFinite);
  const opacities = times.map((time) => {
    animation.currentTime = time;
    return effect.target ? Number(getComputedStyle(effect.target, effect.pseudoElement).opacity) : 1;
  });
  const most = Math.max(...opacities);
  animation.currentTime = times[opacities.findIndex((opacity) => opacity > most - 0.01)] ?? start;
}

/** Returns what lets each thing go on from where it was. */
export function holdStill() {
  const trees = treesIn(document);
  const releases = runningIn(trees).map((animation) => {
    const { currentTime, playbackRate } = animation;
    // Pausing it would override its `animation-play-state` from then on.
    animation.playbackRate = 0;
    pin(animation);
    return () => {
      if (animation.playState !== "idle") Object.assign(animation, { currentTime, playbackRate });
    };
  });

  const moving = trees.flatMap((tree) => [
    ...tree.querySelectorAll("animate, animateMotion, animateTransform"),
  ]);
  const endless = moving.filter((el) => el.getAttribute("repeatCount") === "indefinite");
  for (const drawing of new Set(endless.map((el) => /** @type {SVGElement} */ (el).ownerSVGElement))) {
    if (!drawing || drawing.animationsPaused()) continue;
    const time = drawing.getCurrentTime();
    drawing.pauseAnimations();
    drawing.setCurrentTime(0);
    releases.push(() => {
      drawing.setCurrentTime(time);
      drawing.unpauseAnimations();
    });
  }

  const field = /** @type {HTMLElement | null} */ (focused());
  if (field && (field.isContentEditable || is(field, "input") || is(field, "textarea"))) {
    const unseen = { caretColor: "transparent" };
    const caret = field.animate([unseen, unseen], { fill: "both" });
    releases.push(() => caret.cancel());
  }
  return releases;
}
