// Places a graph's nodes: all repel, edges pull, and a weak pull to the middle
// keeps islands near. There is no chance in it, so a graph always looks the same.

const rounds = 260;
const edgeLength = 120;
const repulsion = 900;
const goldenAngle = Math.PI * (3 - Math.sqrt(5));

// place sets x and y on each node. Edges are {a, b}, both nodes; shape is width over height.
export function place(nodes, edges, shape) {
  nodes.forEach((node, i) => {
    const radius = 40 * Math.sqrt(i);
    Object.assign(node, { x: radius * Math.cos(i * goldenAngle), y: radius * Math.sin(i * goldenAngle), dx: 0, dy: 0, edges: 0 });
  });
  for (const { a, b } of edges) {
    a.edges++;
    b.edges++;
  }
  for (let round = 0; round < rounds; round++) {
    const heat = 0.01 ** (round / rounds);
    repel(nodes, heat);
    for (const edge of edges) pull(edge, heat);
    for (const node of nodes) {
      node.x += node.dx = 0.6 * (node.dx - (node.x * heat * 0.07) / shape);
      node.y += node.dy = 0.6 * (node.dy - node.y * heat * 0.07 * shape);
    }
  }
}

function repel(nodes, heat) {
  for (let i = 0; i < nodes.length; i++) {
    const a = nodes[i];
    for (let j = 0; j < i; j++) {
      const b = nodes[j];
      const x = a.x - b.x;
      const y = a.y - b.y;
      const force = (repulsion * heat) / Math.max(x * x + y * y, 100);
      a.dx += x * force;
      a.dy += y * force;
      b.dx -= x * force;
      b.dy -= y * force;
    }
  }
}

// pull moves the less connected end more, or a hub would be thrown about.
function pull({ a, b }, heat) {
  const x = b.x - a.x;
  const y = b.y - a.y;
  const length = Math.hypot(x, y) || 1;
  const force = (((length - edgeLength) / length) * heat) / Math.min(a.edges, b.edges);
  const share = b.edges / (a.edges + b.edges);
  a.dx += x * force * share;
  a.dy += y * force * share;
  b.dx -= x * force * (1 - share);
  b.dy -= y * force * (1 - share);
}

const grid = 8;
const densest = 0.72;

// makeRoom moves the placed nodes into a frame of at least width by height, so that
// no two boxes overlap. A node's box is {width, above, below}, around its centre.
// Earlier nodes move least. It returns the frame, which is larger if they need it.
export function makeRoom(nodes, width, height) {
  const area = nodes.reduce((sum, { box }) => sum + box.width * (box.above + box.below), 0);
  const crowding = area / (width * height);
  const wanted = ["x", "y"].map((axis) => shares(nodes.map((node) => node[axis]), Math.min(0.8, 2 * crowding)));
  // A few nodes keep near each other, and do not go to the corners.
  const reach = Math.min(1, 0.22 * Math.sqrt(nodes.length));
  for (let scale = Math.max(1, Math.sqrt(crowding / densest)); ; scale *= 1.05) {
    const frame = { width: width * scale, height: height * scale };
    if (pack(nodes, wanted, frame, reach)) return frame;
  }
}

// shares maps values onto 0 to 1. evenness, from 0 to 1, says how far to spread
// them by their order alone, which opens up dense clusters.
function shares(values, evenness) {
  const sorted = values.toSorted((a, b) => a - b);
  const span = sorted.at(-1) - sorted[0];
  if (!span) return values.map(() => 0.5);
  return values.map((value) => ((1 - evenness) * (value - sorted[0])) / span + (evenness * sorted.indexOf(value)) / (values.length - 1));
}

// pack gives each node the free spot nearest to where it wants to be, or returns false.
function pack(nodes, [xs, ys], frame, reach) {
  const placed = [];
  for (const [i, node] of nodes.entries()) {
    const { width, above, below } = node.box;
    const wantedX = width / 2 + (0.5 + (xs[i] - 0.5) * reach) * (frame.width - width);
    const wantedY = above + (0.5 + (ys[i] - 0.5) * reach) * (frame.height - above - below);
    let best = { distance: Infinity };
    // Row by row, outwards, until a row is further off than the best spot.
    for (let rows = 0; rows * grid < Math.min(best.distance, frame.height); rows++) {
      for (const y of new Set([wantedY - rows * grid, wantedY + rows * grid])) {
        if (y < above || y + below > frame.height) continue;
        const inRow = placed.filter((other) => y - above < other.y + other.box.below && other.y - other.box.above < y + below);
        const x = nearestGap(inRow, wantedX, width, frame.width);
        const distance = Math.hypot(x - wantedX, y - wantedY);
        if (distance < best.distance) best = { x, y, distance };
      }
    }
    if (best.distance === Infinity) return false;
    placed.push(Object.assign(node, { x: best.x, y: best.y }));
  }
  return true;
}

// nearestGap returns the x nearest to wanted at which a box fits into a row, or Infinity.
function nearestGap(row, wanted, width, rowWidth) {
  const clearance = (other) => (other.box.width + width) / 2;
  const isFree = (x) => x >= width / 2 && x <= rowWidth - width / 2 && row.every((other) => Math.abs(other.x - x) >= clearance(other) - 0.01);
  const spots = [wanted, ...row.flatMap((other) => [other.x - clearance(other), other.x + clearance(other)])];
  return spots.filter(isFree).reduce((a, b) => (Math.abs(a - wanted) <= Math.abs(b - wanted) ? a : b), Infinity);
}
