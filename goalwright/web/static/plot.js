// A small plot of values over a game, with a cursor at the turn in sight.

import { figure, h } from "./dom.js";

const MOST_POINTS = 600;

/** Plot one or more `series`, each an array by frame with null for no value. `onpoint` is given the frame pointed at. */
export function plot(name, series, onpoint) {
  const last = Math.max(...series.map((values) => values.length - 1), 1);
  const known = series.flat().filter((value) => value != null);
  const [least, most] = [Math.min, Math.max].map((extreme) => known.reduce((one, other) => extreme(one, other), 0));
  const x = (at) => ((100 * at) / last).toFixed(2);
  const y = (value) => (98 - (94 * (value - least)) / (most - least || 1)).toFixed(1);
  const curves = series.map((values) => {
    const shown = [...values.keys()].filter((at) => values[at] != null);
    const stride = Math.ceil(shown.length / MOST_POINTS);
    const points = shown.filter((_, at) => at % stride === 0 || at === shown.length - 1);
    const line = points.map((at) => `${x(at)} ${y(values[at])}`).join("L");
    return line && { line: `M${line}h0`, area: `M${line}V${y(0)}H${x(points[0])}Z` };
  });
  const point = (event) =>
    event.buttons && onpoint(Math.round(last * Math.min(Math.max(event.offsetX / picture.clientWidth, 0), 1)));
  const about = `${name} over time, between ${figure(least)} and ${figure(most)}`;
  const [cursor, readings] = [h("path.cursor"), series.map((_, at) => h(`b.number.series-${series.length - at}`))];
  const picture = h(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": about },
    series.length === 1 && curves[0] && h("path.area", { d: curves[0].area }),
    curves.map((curve, at) => curve && h(`path.curve.series-${series.length - at}`, { d: curve.line })),
    cursor,
  );
  for (const kind of ["pointerdown", "pointermove"]) picture.addEventListener(kind, point);
  return {
    element: h(
      "figure.plot",
      { title: about },
      h("figcaption.row", h("span.soft", name), h("span", readings)),
      picture,
    ),
    show(at) {
      cursor.setAttribute("d", `M${x(at)} 0v100`);
      series.forEach((values, of) => (readings[of].textContent = figure(values[Math.min(at, values.length - 1)])));
    },
  };
}
