// The explorer's three pictures. Each is drawn at its size in pixels, so its text never shrinks.
// A row is a bound's {name, label, color, marker} with what `mathematics.explain` says of it.
const pictures = (() => {
  const PARTS = ["oracle", "sample", "kl", "union"];
  const MARKERS = {
    o: "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0",
    s: "M-4 -4h8v8h-8z",
    "^": "M0 -5.5l5.5 9.5h-11z",
    D: "M0 -5.5l5.5 5.5l-5.5 5.5l-5.5 -5.5z",
  };

  function add(parent, tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return parent.appendChild(node);
  }
  const text = (svg, x, y, anchor, words, style = "") =>
    add(svg, "text", { x, y, dy: "0.35em", "text-anchor": anchor, class: style }, words);
  const path = (svg, points, attributes) => add(svg, "path", { d: `M${points.join("L")}`, ...attributes });
  const marker = (svg, row, x, y) =>
    add(svg, "path", { d: MARKERS[row.marker], transform: `translate(${x} ${y})`, fill: row.color });
  const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low)) * (to - from);
  const sixTicks = (top) => [0, 1, 2, 3, 4, 5].map((i) => states.tidy((i * top) / 5));
  const decimals = (tenThousandths) => (tenThousandths / 1e4).toFixed(4);
  const shown = (value) => decimals(mathematics.roundUp(value));

  /** Empty `svg`, describe it, and return its width and height. */
  function begin(svg, description) {
    const { width, height } = svg.getBoundingClientRect();
    svg.replaceChildren();
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.setAttribute("aria-label", description);
    return [width, height];
  }

  /** The end of the axis. It takes few values, and holds still as n grows, so that bars move when bounds do. */
  function axisEnd(rows, state) {
    const early = rows.map((row) => mathematics.certificate(row.name, { ...state, n: Math.min(state.n, 1000) }));
    const highest = Math.max(...early, ...rows.map((row) => row.levels[3]));
    return [0.1, 0.25, 0.5, 0.75, 1].find((end) => highest <= end);
  }

  /** One part of a bar. The parts differ in texture, since the colour belongs to the bound. */
  function segment(svg, part, color, box) {
    const opacity = { oracle: 1, sample: 0.4 }[part] ?? 0;
    add(svg, "rect", { ...box, fill: color, "fill-opacity": opacity, stroke: color, "data-part": part });
    const { x, y, width, height } = box;
    if (part !== "kl") return;
    for (let stripe = y + 2; stripe < y + height; stripe += 4) {
      path(svg, [[x, stripe], [x + width, stripe]], { stroke: color, "stroke-width": 2 });
    }
  }

  function swatch(svg) {
    segment(svg, svg.dataset.swatch, "currentColor", { x: 0.5, y: 0.5, width: 13, height: 12 });
  }

  function bars(svg, rows, state) {
    const values = rows.map((row) => `${row.label} from ${shown(row.levels[0])} to ${shown(row.levels[3])}`);
    const [width, height] = begin(svg, `A bar for each bound, from oracle to certificate: ${values.join(", ")}.`);
    const end = axisEnd(rows, state);
    const x = scale(0, end, 66, width - 62);
    const pitch = (height - 18) / rows.length;
    for (const tick of sixTicks(end)) {
      path(svg, [[x(tick), 0], [x(tick), height - 16]], { class: "mv-rule" });
      text(svg, x(tick), height - 8, "middle", tick);
    }
    const lowest = Math.min(...rows.map((row) => mathematics.roundUp(row.levels[3])));
    rows.forEach((row, index) => {
      const middle = (index + 0.5) * pitch;
      const thickness = 4 * Math.floor(pitch * 0.18);
      const bar = add(svg, "g", { "data-bar": row.name });
      marker(bar, row, 6, middle);
      text(bar, 15, middle, "start", row.label);
      row.levels.forEach((level, part) => {
        const from = x(row.levels[part - 1] ?? 0);
        const box = { x: from, y: middle - thickness / 2, width: x(level) - from, height: thickness };
        if (box.width > 0.01) segment(bar, PARTS[part], row.color, box);
      });
      const total = row.levels[3];
      const style = total < 1 && mathematics.roundUp(total) === lowest ? "mv-lowest" : "";
      text(bar, x(total) + 5, middle, "start", total < 1 ? shown(total) : "vacuous", `mv-total ${style}`);
    });
  }

  /** Empty `svg`, and draw a plot's vertical axis up to `end` and the titles of both its axes. */
  function axes(svg, description, end, across, up) {
    const [width, height] = begin(svg, description);
    const [left, right, top, bottom] = [50, width - 16, 8, height - 34];
    const y = scale(0, end, bottom, top);
    for (const tick of sixTicks(end)) {
      path(svg, [[left, y(tick)], [right, y(tick)]], { class: "mv-rule" });
      text(svg, left - 6, y(tick), "end", tick);
    }
    text(svg, (left + right) / 2, height - 7, "middle", across);
    text(svg, -(top + bottom) / 2, 7, "middle", up).setAttribute("transform", "rotate(-90)");
    return { width, left, right, top, bottom, y };
  }

  function growth(svg, rows, state) {
    const description = "The four certificates against n, on a log scale. As n grows each falls towards its oracle bound.";
    const end = axisEnd(rows, state);
    const { width, left, right, top, bottom, y } = axes(svg, description, end, "Examples n", "Bound on the risk");
    const here = Math.log10(state.n);
    const [first, last] = [Math.min(2, Math.floor(here)), Math.max(7, Math.ceil(here))];
    const x = scale(first, last, left, right);
    for (let power = first; power <= last; power++) {
      text(svg, x(power), bottom + 11, "middle", power < 2 ? 10 ** power : `10${"⁰¹²³⁴⁵⁶⁷⁸⁹"[power]}`);
    }
    path(svg, [[x(here), top], [x(here), bottom]], { class: "mv-here" });

    // An inner svg cuts off what lies above the axis.
    const frame = { x: 0, y: top - 1, width, height: bottom - top + 3 };
    const plot = add(svg, "svg", { ...frame, viewBox: Object.values(frame).join(" ") });
    const sizes = Array.from({ length: 12 * (last - first) + 1 }, (_, i) => Math.round(10 ** (first + i / 12)));
    sizes.push(state.n);
    sizes.sort((a, b) => a - b);
    rows.forEach((row, index) => {
      const line = { stroke: row.color, fill: "none" };
      const level = y(row.levels[0]);
      // The dashes are staggered, so that two bounds with one oracle both show.
      const dashes = { "stroke-dasharray": "5 9", "stroke-dashoffset": 7 * index, "stroke-width": 1.5 };
      path(plot, [[left, level], [right, level]], { ...line, ...dashes });
      const points = sizes.map((n) => [x(Math.log10(n)), y(mathematics.certificate(row.name, { ...state, n }))]);
      path(plot, points, { ...line, "stroke-width": 2, "data-curve": row.name });
    });
    for (const row of rows) marker(svg, row, x(here), y(row.levels[3]));
  }

  /** The pairs (g, t) that a vote can have, and the reader's pair outside them. */
  function moments(svg, { g, t }) {
    const side = t > g ? "above" : "below";
    const description = `The region between t = g² and t = g. Your point lies ${side} it.`;
    const end = [0.25, 0.5, 1].find((value) => Math.max(g, t) <= value);
    const { left, right, bottom, y } = axes(svg, description, end, "Gibbs loss g", "Tandem loss t");
    const x = scale(0, end, left, right);
    for (const tick of sixTicks(end)) text(svg, x(tick), bottom + 11, "middle", tick);
    const parabola = Array.from({ length: 41 }, (_, i) => [x((i * end) / 40), y(((i * end) / 40) ** 2)]);
    path(svg, [...parabola, [x(end), y(end)], [x(0), y(0)]], { class: "mv-region" });
    const middle = 0.55 * end;
    text(svg, x(middle), y((middle + middle ** 2) / 2), "middle", "possible");
    text(svg, x(0.7 * end) - 10, y(0.7 * end) - 6, "end", "t = g");
    text(svg, right, y((0.82 * end) ** 2) + (end < 0.5 ? 9 : 14), "end", "t = g²");
    add(svg, "circle", { cx: x(g), cy: y(t), r: 5, class: "mv-point" });
  }

  return { PARTS, decimals, shown, swatch, bars, growth, moments };
})();
