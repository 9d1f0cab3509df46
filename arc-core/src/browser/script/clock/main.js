// Moves the clock of a page or a worker. It goes on running, so timers and animations behave as ever.

/** @param {number} offset How many milliseconds the clock is ahead. */
export function entry(offset) {
  const scope = /** @type {any} */ (globalThis);
  if (scope.__arcClock) {
    scope.__arcClock.offset = offset;
    return;
  }
  const clock = { offset };
  Object.defineProperty(scope, "__arcClock", { value: clock });
  const [NativeDate, realNow] = [Date, Date.now];
  const now = () => realNow() + clock.offset;

  NativeDate.now = new Proxy(realNow, { apply: now });
  scope.Date = new Proxy(NativeDate, {
    apply: () => new NativeDate(now()).toString(),
    construct: (native, args, target) => Reflect.construct(native, args.length > 0 ? args : [now()], target),
  });
  NativeDate.prototype.constructor = scope.Date;

  const formats = Intl.DateTimeFormat.prototype;
  const [{ formatToParts }, format] = [formats, Object.getOwnPropertyDescriptor(formats, "format")?.get];
  formats.formatToParts = function (date = now()) {
    return formatToParts.call(this, date);
  };
  Object.defineProperty(formats, "format", {
    get() {
      const bound = format?.call(this);
      return (date = now()) => bound(date);
    },
  });

  const { Now, Instant } = scope.Temporal ?? {};
  if (!Now) return;
  Now.instant = () => Instant.fromEpochMilliseconds(now());
  Now.zonedDateTimeISO = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
  for (const kind of ["Date", "DateTime", "Time"]) {
    Now[`plain${kind}ISO`] = (/** @type {string=} */ zone) => Now.zonedDateTimeISO(zone)[`toPlain${kind}`]();
  }
}
