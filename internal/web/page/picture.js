// Draws a graph that can be moved and zoomed. Zooming spreads the nodes and
// leaves their size, so more labels find room.
import { h, svg } from "./dom.js";
import { labeller, lineHeight } from "./labels.js";
import { makeRoom, place as placeNodes } from "./layout.js";

// The space kept free at the stage's edges, and between labels.
const margin = 6;
const gap = 3;
const largest = 16; // radius of a node

// picture fills the stage. colorOf(node) is a class; choose(node) and open(node)
// are called for a click and for a double click or Enter. place keeps the camera,
// once the person has moved it, and the chosen node.
export function picture(stage, graph, { colorOf, choose, open, place }) {
  const smallest = graph.nodes.length > 80 ? 3 : 7;
  const labelOf = labeller();
  const nodes = graph.nodes.map((node) => {
    const label = labelOf(node.title);
    const radius = Math.min(largest, smallest + 1.7 * Math.sqrt(node.degree));
    return { ...node, label, radius, box: { width: Math.max(label.width, 2 * radius) + 2 * gap, above: radius + gap, below: radius + label.height + gap } };
  });
  const byImportance = nodes.toSorted((a, b) => (b.id === graph.focus) - (a.id === graph.focus) || b.degree - a.degree);
  const byID = new Map(nodes.map((node) => [node.id, node]));
  const edges = graph.edges.map(({ from, to, kind }) => ({ a: byID.get(from), b: byID.get(to), line: svg(`line.edge.${kind}`, { "marker-end": "url(#arrow)" }) }));
  // A stage that is not in the document has no size yet.
  const size = () => ({ width: Math.max(200, (stage.clientWidth || innerWidth) - 2 * margin), height: Math.max(200, (stage.clientHeight || innerHeight) - 2 * margin) });
  // A camera that was moved only makes sense for the layout that it was moved over.
  const room = place.camera ? place.room : size();
  place.room = room;
  placeNodes(nodes, edges, Math.sqrt(room.width / room.height));
  const frame = makeRoom(byImportance, room.width, room.height);
  let chosen;

  for (const node of nodes) {
    const r = node.radius;
    node.text = svg("text.label", { "aria-hidden": "true" }, node.label.lines.map((line, i) => svg("tspan", { x: 0, y: (i + 0.8) * lineHeight }, line)));
    node.element = svg("g.node", {
      class: `${colorOf(node)} ${node.holds ? "" : "lapsed"} ${node.id === graph.focus ? "focus" : ""}`,
      tabindex: -1, role: "link", "aria-label": node.description || node.id, "data-step": true, "data-key": node.id,
      onfocus: () => select(node), onclick: () => select(node), ondblclick: () => open(node), onstep: () => reveal(node),
      onkeydown: (event) => event.key === "Enter" && open(node),
      onpointerenter: () => highlight(node), onpointerleave: () => highlight(chosen),
    }, svg("title", node.description || node.id),
    node.kind === "lesson" ? svg("circle", { r }) : svg("rect", { x: -r * 0.8, y: -r * 0.8, width: r * 1.6, height: r * 1.6, rx: 2 }));
  }
  nodes[0].element.setAttribute("tabindex", 0);
  const arrow = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0 1 8 4 0 7z" }));
  const canvas = svg("svg.canvas", { role: "group", "aria-label": "The link graph. j and k move between its nodes." },
    svg("defs", arrow), edges.map((edge) => edge.line), nodes.map((node) => node.element), nodes.map((node) => node.text));
  let inView = byImportance; // the nodes that are not dimmed
  const camera = place.camera ?? { x: 0, y: 0, zoom: 1 };

  function select(node) {
    chosen = node;
    place.chosen = node?.id;
    highlight(node);
    choose(node);
  }

  function highlight(centre) {
    const near = new Set([centre]);
    for (const { a, b, line } of edges) {
      if (line.classList.toggle("near", a === centre || b === centre)) near.add(a).add(b);
    }
    for (const node of nodes) node.element.classList.toggle("near", near.has(node));
    canvas.classList.toggle("narrowed", Boolean(centre));
    inView = centre ? [...near] : byImportance;
    label();
  }

  // label names each node below or above it, if that covers no other node or name.
  // A name moves in from the stage's edge, so that none is cut.
  function label() {
    const edge = { right: size().width + 2 * margin, bottom: size().height + 2 * margin };
    const isInside = ({ y, height }) => y - height / 2 >= 0 && y + height / 2 <= edge.bottom;
    const taken = inView.map(({ left, top, radius }) => ({ x: left, y: top, width: 2 * radius, height: 2 * radius }));
    const isFree = (box) => !taken.some((other) => 2 * Math.abs(other.x - box.x) < other.width + box.width && 2 * Math.abs(other.y - box.y) < other.height + box.height);
    for (const node of nodes) node.text.classList.add("crowded");
    for (const node of inView) {
      const { width, height } = node.label;
      if (node.left < 0 || node.left > edge.right) continue;
      const x = Math.max(width / 2 + gap, Math.min(edge.right - width / 2 - gap, node.left));
      const boxes = [1, -1].map((side) => ({ x, y: node.top + side * (node.radius + 1 + height / 2), width, height })).filter(isInside);
      const box = boxes.find(isFree) ?? (node === inView[0] && boxes[0]);
      if (!box) continue;
      taken.push(box);
      node.text.setAttribute("transform", `translate(${box.x} ${box.y - height / 2})`);
      node.text.classList.remove("crowded");
    }
  }

  function draw() {
    for (const node of nodes) {
      node.left = node.x * camera.zoom + camera.x;
      node.top = node.y * camera.zoom + camera.y;
      node.element.setAttribute("transform", `translate(${node.left} ${node.top})`);
    }
    label();
    for (const { a, b, line } of edges) {
      const short = (b.radius + 3) / (Math.hypot(b.left - a.left, b.top - a.top) || 1);
      const ends = { x1: a.left, y1: a.top, x2: b.left + (a.left - b.left) * short, y2: b.top + (a.top - b.top) * short };
      for (const [name, value] of Object.entries(ends)) line.setAttribute(name, value);
    }
  }

  function fit() {
    const { width, height } = size();
    place.camera = undefined;
    const within = (spare) => Math.min(1.5, (width - spare) / frame.width, (height - spare) / frame.height);
    // Nodes keep their size, so a frame that has to shrink no longer has room for those at its edges.
    camera.zoom = within(0) < 1 ? within(2 * largest * (1 - within(0))) : within(0);
    camera.x = margin + (width - frame.width * camera.zoom) / 2;
    camera.y = margin + (height - frame.height * camera.zoom) / 2;
    draw();
  }

  function move(x, y) {
    place.camera = camera;
    camera.x += x;
    camera.y += y;
    draw();
  }

  function zoom(by, x = stage.clientWidth / 2, y = stage.clientHeight / 2) {
    const factor = Math.min(8, Math.max(0.02, camera.zoom * by)) / camera.zoom;
    camera.zoom *= factor;
    move((x - camera.x) * (1 - factor), (y - camera.y) * (1 - factor));
  }

  function reveal({ left, top }) {
    const { clientWidth: width, clientHeight: height } = stage;
    if (left < 0 || left > width || top < 0 || top > height) move(width / 2 - left, height / 2 - top);
  }

  let dragged; // the pointer's last position, and whether it has moved
  canvas.addEventListener("pointerdown", (event) => {
    if (event.target.closest(".node")) return;
    dragged = { x: event.clientX, y: event.clientY };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
    if (!dragged) return;
    move(x - dragged.x, y - dragged.y);
    dragged = { x, y, moved: true };
  });
  canvas.addEventListener("lostpointercapture", () => {
    if (!dragged?.moved) select(undefined);
    dragged = undefined;
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { left, top } = canvas.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    if (event.key === "Escape") select(undefined);
    if (!by || event.altKey) return;
    event.preventDefault();
    move(...by);
  });

  const button = (key, label, text, onclick) => h("button", { "data-press": key, "aria-label": label, title: `${label} (${key})`, onclick }, text);
  stage.replaceChildren(canvas, h("div.zoom", button("+", "Zoom in", "+", () => zoom(1.4)), button("-", "Zoom out", "−", () => zoom(1 / 1.4)), button("0", "Fit", "Fit", fit)));
  const adapt = () => (place.camera ? draw() : fit());
  adapt();
  select(byID.get(place.chosen));
  new ResizeObserver(() => canvas.isConnected && adapt()).observe(canvas);
}
