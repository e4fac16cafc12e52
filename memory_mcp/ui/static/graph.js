// The picture of the graph: two trees that grow from the entity, with what points at it on the left and what
// it points at on the right. Each node has a row to itself, so a hub is as readable as a leaf.

import cytoscape from "./vendor/cytoscape-3.35.1.min.js";

const WIDTH = 236;
const HEIGHT = 35;
const COLUMN = WIDTH + 96;
const ROW = HEIGHT + 7;
const LETTERS = 30;
const MARGIN = 24;
// Below this the labels can't be read, so a larger picture is dragged instead.
const SMALLEST_FIT = 0.72;

const picture = document.querySelector(".picture");
const chosen = document.querySelector(".chosen");
const { sides, step, most, links } = JSON.parse(picture.dataset.graph);
const centre = sides[0].nodes[0];

// A fan is the neighbours that were fetched for one node: {reply, direction, limit}. The centre has two.
const fans = new Map([[centre.id, sides.map((reply, i) => ({ reply, direction: i ? "out" : "in", limit: step }))]]);
const cy = cytoscape({
  container: picture.querySelector(".canvas"),
  // At one pixel to a pixel, labels blur.
  pixelRatio: Math.max(2, devicePixelRatio),
  minZoom: 0.25,
  maxZoom: 2,
  autoungrabify: true,
  autounselectify: true,
  boxSelectionEnabled: false,
  userZoomingEnabled: false,
});

const family = (node) => (["note", "file"].includes(node.kind) ? node.kind : "symbol");
const link = (page, parameters) => `${links[page]}&${new URLSearchParams(parameters)}`;
const legend = (selector) => document.querySelector(`.legend ${selector}`);

// A label has up to two lines. A long name breaks after its last separator, and a note between words.
function label({ id, kind, text }) {
  const cut = (line, most) => ([...line].length > most ? `${[...line].slice(0, most - 1).join("")}…` : line);
  if (text) {
    const [, first, rest] = text.replace(/`|\*\*/g, "").match(/^(.{1,34}(?=\s|$)|.{0,34})\s*(.*)/su);
    return `${first}\n${cut(rest, 34)}`.trim();
  }
  const name = kind === "file" ? id : id.slice(id.indexOf("::") + 2);
  const place = name.length > LETTERS ? name.lastIndexOf(kind === "file" ? "/" : ".") + 1 : 0;
  const above = place > LETTERS ? `…${name.slice(place - LETTERS + 1, place)}` : name.slice(0, place);
  return `${above}\n${cut(name.slice(place), LETTERS)}`.trim();
}

// Return the centre's two trees. A node is placed once, as near to the centre as it is reached.
function grow() {
  const trees = [-1, 1].map((side, i) => ({ node: centre, side, depth: 0, fan: fans.get(centre.id)[i] }));
  const placed = new Set([centre.id]);
  const queue = [...trees];
  for (const twig of queue) {
    const { side, depth, fan } = twig;
    const fresh = (fan?.reply.nodes ?? []).filter((node) => !placed.has(node.id) && placed.add(node.id));
    const type = (node) => fan.reply.edges.find((edge) => [edge.from, edge.to].includes(node.id))?.type ?? "";
    fresh.sort((a, b) => type(a).localeCompare(type(b)));
    twig.children = fresh.map((node) => ({ node, side, depth: depth + 1, fan: fans.get(node.id)?.[0] }));
    queue.push(...twig.children);
    const left = fan?.reply.truncated - (fan?.reply.nodes.length - 1);
    if (left > 0) twig.children.push({ left, side, depth: depth + 1, children: [] });
  }
  return trees;
}

// Give each leaf the next row, and put each parent beside the middle of its children. Return the next free row.
function arrange(twig, row) {
  const next = twig.children.reduce((free, child) => arrange(child, free), row);
  twig.row = twig.children.length ? (twig.children[0].row + twig.children.at(-1).row) / 2 : row;
  return Math.max(next, row + 1);
}

function elements() {
  const nodes = new Map();
  const edges = new Map();
  const visit = (twig, middle, parent) => {
    const position = { x: twig.side * twig.depth * COLUMN, y: (twig.row - middle) * ROW };
    const id = twig.node?.id ?? ` more ${nodes.size}`;
    if (twig.node) {
      const data = { id, label: label(twig.node), node: twig.node };
      nodes.set(id, { data, position, classes: [family(twig.node), ...(twig.fan ? ["open"] : [])] });
    } else {
      const data = { id, label: `${twig.left.toLocaleString("en")} more`, fan: parent.fan, of: parent.node };
      nodes.set(id, { data, position, classes: ["more"] });
    }
    for (const edge of twig.fan?.reply.edges ?? []) edges.set(JSON.stringify([edge.from, edge.to, edge.type]), edge);
    for (const child of twig.children) visit(child, middle, twig);
  };
  for (const tree of grow()) {
    arrange(tree, 0);
    visit(tree, tree.row);
  }
  const drawn = [...edges.values()].filter((edge) => edge.from !== edge.to);
  return [...nodes.values(), ...drawn.map((edge) => curve(edge, nodes.get(edge.from), nodes.get(edge.to)))];
}

// An edge leaves and meets its nodes at their sides. Cytoscape takes its bends along and across the straight line.
function curve({ from, to, type, evidence }, { position: start }, { position: end }) {
  const leaves = Math.sign(end.x - start.x) || Math.sign(start.x);
  const meets = start.x === end.x ? leaves : -leaves;
  const dx = end.x - start.x + ((meets - leaves) * WIDTH) / 2;
  const dy = end.y - start.y;
  const length = Math.hypot(dx, dy);
  const bends = [[leaves * 42, 0], [dx + meets * 42, dy]];
  const known = legend(`[data-edge="${CSS.escape(type)}"]`);
  const data = {
    source: from,
    target: to,
    type: known ? type : "other",
    label: known || type === "RELATES_TO" ? "" : type.toLowerCase().replaceAll("_", " "),
    line: evidence === "name" ? "dashed" : "solid",
    leaves: `${leaves * 50}% 0`,
    meets: `${meets * 50}% 0`,
    along: bends.map(([x, y]) => (x * dx + y * dy) / length ** 2),
    across: bends.map(([x, y]) => (y * dx - x * dy) / length),
  };
  return { data };
}

function paint() {
  const colour = (element) => getComputedStyle(element).color;
  const paper = getComputedStyle(picture.parentElement).backgroundColor;
  const sans = getComputedStyle(picture).fontFamily;
  const mono = getComputedStyle(chosen.querySelector(".mono")).fontFamily;
  const soft = colour(legend("span"));
  const rules = {
    node: {
      shape: "round-rectangle",
      width: WIDTH,
      height: HEIGHT,
      label: "data(label)",
      color: colour(picture),
      "font-family": mono,
      "font-size": 12,
      "line-height": 1.15,
      "text-wrap": "wrap",
      "text-valign": "center",
      "background-opacity": 0.08,
      "border-width": 1,
      "border-opacity": 0.55,
      "overlay-opacity": 0,
    },
    ".note, .more": { "font-family": sans },
    ".more": { color: soft, "background-opacity": 0, "border-color": soft, "border-style": "dashed" },
    ".open": { "background-opacity": 0.2, "border-opacity": 1 },
    ".selected": { "border-width": 2.5, "border-opacity": 1 },
    edge: {
      width: 1.3,
      opacity: 0.75,
      events: "no",
      "curve-style": "unbundled-bezier",
      "edge-distances": "endpoints",
      "source-endpoint": (edge) => edge.data("leaves"),
      "target-endpoint": (edge) => edge.data("meets"),
      "control-point-weights": (edge) => edge.data("along"),
      "control-point-distances": (edge) => edge.data("across"),
      "line-style": "data(line)",
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.8,
      label: "data(label)",
      color: soft,
      "font-family": sans,
      "font-size": 10,
      "text-background-color": paper,
      "text-background-opacity": 1,
    },
  };
  for (const key of document.querySelectorAll(".legend [data-node]")) {
    rules[`.${key.dataset.node}`] = { "background-color": colour(key), "border-color": colour(key) };
  }
  for (const key of document.querySelectorAll(".legend [data-edge]")) {
    rules[`edge[type="${key.dataset.edge}"]`] = { "line-color": colour(key), "target-arrow-color": colour(key) };
  }
  cy.style(Object.entries(rules).map(([selector, style]) => ({ selector, style })));
}

// Show everything if it stays readable, and otherwise the node that was asked about and its neighbours.
function frame(node = centre) {
  const { w, h } = cy.nodes().boundingBox();
  const whole = Math.min(1, (cy.width() - 2 * MARGIN) / w, (cy.height() - 2 * MARGIN) / h);
  cy.zoom(Math.max(whole, SMALLEST_FIT));
  cy.center(whole < SMALLEST_FIT ? cy.$id(node.id).closedNeighborhood() : cy.nodes());
}

function describe(node, remark = "") {
  chosen.querySelector(".badge").textContent = node.kind;
  chosen.querySelector(".mono").textContent = node.text ?? node.id;
  chosen.querySelector("[role=status]").textContent = remark;
  const [open, recentre] = chosen.querySelectorAll("a");
  open.href = node.kind === "note" ? link("note", { id: node.id }) : link("source", { entity: node.id });
  recentre.href = link("graph", { entity: node.id });
}

let selected = centre;

function draw(node, remark) {
  cy.batch(() => {
    cy.elements().remove();
    cy.add(elements());
  });
  selected = node;
  cy.$id(node.id).addClass("selected");
  describe(node, remark);
  frame(node);
}

async function fetchFan(node, direction, limit) {
  const response = await fetch(link("neighbours", { entity: node.id, direction, limit }));
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return { reply, direction, limit };
}

async function expand({ node, fan, of }) {
  let remark = "";
  try {
    if (fan) {
      const shown = fan.reply.nodes.length;
      Object.assign(fan, await fetchFan(of, fan.direction, Math.min(fan.limit + step, most)));
      if (fan.reply.nodes.length === shown) remark = "No more fit. Choose one kind of edge above.";
    } else if (node.id !== centre.id && !fans.delete(node.id)) {
      const fetched = await fetchFan(node, "both", step);
      if (fetched.reply.nodes.every(({ id }) => cy.hasElementWithId(id))) remark = "Its neighbours are all shown.";
      fans.set(node.id, [fetched]);
    }
  } catch (error) {
    remark = error.message;
  }
  draw(node ?? of, remark);
}

function zoom(factor, renderedPosition = { x: cy.width() / 2, y: cy.height() / 2 }) {
  cy.zoom({ level: cy.zoom() * factor, renderedPosition });
}

cy.on("tap", "node", ({ target }) => expand(target.data()));
cy.on("mouseover", "node", ({ target }) => {
  cy.container().style.cursor = "pointer";
  if (target.data("node")) describe(target.data("node"));
});
cy.on("mouseout", "node", () => {
  cy.container().style.cursor = "";
  describe(selected);
});
// A plain wheel scrolls the page. A pinch on a trackpad arrives as a wheel with Ctrl.
picture.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoom(event.deltaY < 0 ? 1.06 : 1 / 1.06, { x: event.offsetX, y: event.offsetY });
});
document.querySelector("#zoom-in").onclick = () => zoom(1.25);
document.querySelector("#zoom-out").onclick = () => zoom(0.8);
document.querySelector("#zoom-fit").onclick = () => cy.fit(undefined, MARGIN);
addEventListener("themechange", paint);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);

paint();
draw(centre);
