// Findings at many widths, gathered into one fault for each cause.

/** @typedef {import("./findings.js").Finding} Finding */

/**
 * What one cause has done at one width.
 * @typedef {{ key: string, worst: Finding, rank: number, harmed: Set<Node>, involved: Set<Node> }} Sighting
 *
 * @typedef {object} Fault
 * @property {Map<number, Sighting>} seen
 * @property {Sighting} worst
 */

/** One cause may have either of two effects, as the width changes. @type {Record<string, string | undefined>} */
const SAME_CAUSE = { collides: "covered", stretches: "widens" };

/** A text in a control stands for that control. @type {(mark: import("./scene.js").Mark) => Node} */
const ownerOf = ({ box }) => (box.control ?? box).el;

export class Faults {
  /** @type {Map<string, Fault>} */
  #byCause = new Map();
  /** The nodes that showed at each width that has been tried. @type {Map<number, Set<Node>[]>} */
  tried = new Map();

  /** @param {Finding[]} findings */
  static sightings(findings) {
    /** @type {Map<string, Sighting>} */
    const byCause = new Map();
    for (const finding of findings) {
      const { relation, cause, mark, other, severity, doubtful } = finding;
      const key = `${SAME_CAUSE[relation] ?? relation} ${cause}`;
      const rank = severity - (doubtful ? 10 : 0);
      const sighting = byCause.get(key) ?? {
        key,
        worst: finding,
        rank,
        harmed: new Set(),
        involved: new Set(),
      };
      byCause.set(key, sighting);
      if (rank > sighting.rank) Object.assign(sighting, { worst: finding, rank });
      sighting.harmed.add(ownerOf(mark));
      sighting.involved.add(ownerOf(mark));
      if (other && other.kind !== "background") sighting.involved.add(ownerOf(other));
    }
    return byCause;
  }

  /**
   * @param {number} width
   * @param {import("./scene.js").Scene[]} scenes
   * @param {Finding[]} findings
   */
  add(width, scenes, findings) {
    this.tried.set(
      width,
      scenes.map((scene) => scene.shown),
    );
    for (const [key, sighting] of Faults.sightings(findings)) {
      const known = this.#byCause.get(key) ?? this.#continued(sighting, width);
      const fault = known ?? { seen: new Map(), worst: sighting };
      this.#byCause.set(key, fault);
      if (sighting.rank >= (fault.seen.get(width)?.rank ?? sighting.rank)) fault.seen.set(width, sighting);
      if (sighting.rank > fault.worst.rank) fault.worst = sighting;
    }
  }

  /**
   * As the screen widens, the outermost box that does not fit may become another, around the same content.
   * @param {Sighting} sighting
   * @param {number} width
   */
  #continued({ worst: { relation, mark } }, width) {
    if (relation !== "widens") return undefined;
    return [...this.#byCause.values()].find(
      ({ seen, worst }) =>
        !seen.has(width) && worst.worst.relation === relation && worst.harmed.has(ownerOf(mark)),
    );
  }

  /** Whether it is sure, or else at some width its elements showed with nothing wrong. @param {Fault} fault */
  #isReal({ seen, worst }) {
    const { mark, other, doubtful } = worst.worst;
    const showsThem = (/** @type {Set<Node>} */ shown) =>
      shown.has(mark.node) && (!other || shown.has(other.node));
    return !doubtful || [...this.tried].some(([width, shown]) => !seen.has(width) && shown.some(showsThem));
  }

  /**
   * The faults, worst first. Where one element has several at the same widths, as when a text leaves its box and
   * runs into the next, the one that lasts longest stands for them all.
   * @param {(width: number) => boolean} counts
   */
  list(counts) {
    const real = [...new Set(this.#byCause.values())].filter(
      (fault) => [...fault.seen.keys()].some(counts) && this.#isReal(fault),
    );
    real.sort((a, b) => b.seen.size - a.seen.size || b.worst.rank - a.worst.rank);
    /** @type {{ fault: Fault, score: number }[]} */
    const kept = [];
    /** The kept faults that a node has a part in. @type {Map<Node, Set<typeof kept[0]>>} */
    const byNode = new Map();
    for (const fault of real) {
      const widths = [...fault.seen.keys()].filter(counts);
      const score =
        fault.worst.worst.severity + Math.min(1, (Math.max(...widths) - Math.min(...widths)) / 300);
      const victims = widths.map((width) => ownerOf((fault.seen.get(width) ?? fault.worst).worst.mark));
      const explains = (/** @type {Fault} */ { seen }) =>
        widths.filter((width, at) => seen.get(width)?.involved.has(victims[at])).length >=
        widths.length * 0.75;
      const candidates = [...new Set(victims)].flatMap((node) => [...(byNode.get(node) ?? [])]);
      const root = candidates.find((other) => explains(other.fault));
      if (root) {
        root.score = Math.max(root.score, score);
        continue;
      }
      const own = { fault, score };
      kept.push(own);
      for (const { involved } of fault.seen.values())
        for (const node of involved) byNode.set(node, (byNode.get(node) ?? new Set()).add(own));
    }
    return kept.sort((a, b) => b.score - a.score).map(({ fault }) => fault);
  }

  /**
   * The stretches of tried widths at which a fault was seen, each with the tried widths beside it.
   * @param {Fault} fault
   * @param {(width: number) => boolean} counts
   */
  rangesOf({ seen }, counts) {
    const tried = [...this.tried.keys()].filter(counts).sort((a, b) => a - b);
    /** @type {{ from: number, to: number, below?: number, above?: number }[]} */
    const ranges = [];
    tried.forEach((width, index) => {
      if (!seen.has(width)) return;
      const [below, above] = [tried[index - 1], tried[index + 1]];
      if (seen.has(below)) Object.assign(ranges[ranges.length - 1], { to: width, above });
      else ranges.push({ from: width, to: width, below, above });
    });
    return ranges;
  }
}
