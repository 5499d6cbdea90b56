// Values on a drawing of the lattice: each goal's worth and state, and each link's share of its goal's worth.

import { brief, h } from "./dom.js";

const DECADES = 4; // a goal's bar is empty at so many powers of ten below the greatest worth in the drawing
const STATES = { achieved: "✓ achieved", unreachable: "out of reach", needed: "needed" };

/** Paint `goals`, which has by name a `worth`, `shares` by parent and a `state`, over what was painted before. */
export function paintWorths(svg, goals) {
  for (const old of svg.querySelectorAll(".valued")) old.remove();
  const nodes = [...svg.querySelectorAll(".node")];
  const valueOf = (node) => (Object.hasOwn(goals, node.dataset.key) ? goals[node.dataset.key] : {});
  const greatest = Math.max(...nodes.map((node) => Math.abs(valueOf(node).worth ?? 0)));
  for (const node of nodes) paintGoal(node, valueOf(node), greatest);
  for (const edge of svg.querySelectorAll(".edge")) {
    const [parent, child] = [nodes[edge.dataset.start], nodes[edge.dataset.end]];
    const { shares = {}, state } = valueOf(child);
    const share = Object.hasOwn(shares, parent.dataset.key) && !STATES[state] ? shares[parent.dataset.key] : 0;
    const isLit = edge.classList.contains("lit");
    edge.style.strokeWidth = share ? (isLit ? 2 : 1) + 2.5 * Math.abs(share) : "";
    if (child.dataset.parent !== parent.dataset.at) continue;
    const words = share ? percent(share) : isLit && state === "priced" ? "buys" : "";
    const spot = svg.classList.contains("downward") ? { x: widthOf(child) / 2 - 6, y: -4 } : { x: -5, y: 13 };
    if (words && (isLit || words !== "100%")) child.append(h("text.valued.share", spot, words));
  }
}

const widthOf = (node) => node.querySelector(".box").width.baseVal.value;

export const percent = (share) => (Math.abs(share) < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

function paintGoal(node, { worth, state }, greatest) {
  const width = widthOf(node);
  const words = STATES[state] ?? (worth == null ? "" : brief(worth));
  for (const each of Object.keys(STATES)) node.classList.toggle(each, each === state);
  node.setAttribute("aria-description", words && (STATES[state] ?? `worth ${words}`));
  if (!words) return;
  const wide = 6 * words.length + 10;
  const pill = [h("rect", { x: -wide / 2, y: -7, width: wide, height: 14, rx: 7 }), h("text", { y: 3.5 }, words)];
  node.append(h("g.valued.worth", { transform: `translate(${width - wide / 2 - 10} -1)` }, pill));
  const filled = STATES[state] ? 0 : 1 + Math.log10(Math.abs(worth) / greatest) / DECADES;
  if (filled > 0) node.append(h("rect.valued.bar", { x: 14, y: 36, width: (width - 28) * filled, height: 2.5, rx: 1 }));
}
