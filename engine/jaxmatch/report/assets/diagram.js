// One process model as SVG.

const FONT = 14;
const MARGIN = 22;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT}px ${getComputedStyle(document.body).fontFamily}`;
const centreOf = ([x, y, width, height]) => [x + width / 2, y + height / 2];
const within = ([x, y, w, h], [left, top, width, height]) =>
  x >= left && y >= top && x + w <= left + width && y + h <= top + height && w * h < width * height;
const overlap = ([x, y, w, h], [left, top, width, height]) =>
  x < left + width && left < x + w && y < top + height && top < y + h;

function around(boxes, margin) {
  const least = (measure) => boxes.reduce((low, box) => Math.min(low, measure(box)), Infinity);
  const [left, top] = [least((box) => box[0]) - margin, least((box) => box[1]) - margin];
  const [right, bottom] = [0, 1].map((n) => margin - least((box) => -box[n] - box[n + 2]));
  return boxes.length ? [left, top, right - left, bottom - top] : [0, 0, 200, 60];
}

/** Lines no wider than `width`, broken at spaces and between Chinese characters. */
function wrapped(text, width) {
  const lines = [];
  for (const word of text.slice(0, 300).match(/[\u2e80-\uffef]|[^\s\u2e80-\uffef]{1,18}\s*|\s+/gu) ?? []) {
    const longer = (lines.at(-1) ?? "") + word;
    if (lines.length && ruler.measureText(longer.trim()).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.map((line) => line.trim());
}

/** A node's label: inside a box with room for it, at the top of a sub-process, else below. */
function caption({ box, label, shape }, holdsOthers) {
  const [x, y, width, height] = box;
  const inside = ["task", "state"].includes(shape) && width >= 60;
  const room = inside ? width - 8 : 96;
  const fits = (size) => Math.max(1, Math.floor((inside ? height - 2 : 48) / (1.15 * size)));
  const linesAt = (size) => wrapped(label, (room * FONT) / size);
  const widest = (size) => (Math.max(...linesAt(size).map((each) => ruler.measureText(each).width)) * size) / FONT;
  const size = (inside ? [FONT, 12] : [12]).find((s) => linesAt(s).length <= fits(s) && widest(s) <= room) ?? 10;
  const lines = linesAt(size).slice(0, fits(size));
  if (linesAt(size).length > lines.length) lines[lines.length - 1] += "…";
  const tall = 1.15 * size * lines.length;
  const top = holdsOthers ? y + 4 : inside ? y + (height - tall) / 2 : y + height + 3;
  const spans = lines.map((line, n) => svg("tspan", { x: x + width / 2, y: top + size * (1.15 * n + 0.9) }, line));
  const extent = inside || !label ? box : [x + (width - widest(size)) / 2, top, widest(size), tall];
  return { text: svg("text", { "font-size": size }, spans), extent };
}

function outline({ shape, box }) {
  const [[x, y, width, height], [cx, cy]] = [box, centreOf(box)];
  const [right, bottom, cut] = [x + width, y + height, Math.min(10, width / 4)];
  const corners = {
    gateway: [[cx, y], [right, cy], [cx, bottom], [x, cy]],
    state: [[x + cut, y], [right - cut, y], [right, cy], [right - cut, bottom], [x + cut, bottom], [x, cy]],
  }[shape];
  if (corners) return svg("polygon", { class: "outline", points: corners.join(" ") });
  const rx = { task: 8, silent: 1 }[shape] ?? Math.min(width, height) / 2;
  return svg("rect", { class: "outline", x, y, width, height, rx });
}

/** Of a few right-angled paths from box to box, the plainest that crosses the fewest others. */
function route(from, to, via, obstacles) {
  const [[ax, ay], [bx, by]] = [centreOf(from), centreOf(to)];
  const gap = (n, a, b) => (a[n] < b[n] ? a[n] + a[n + 2] + b[n] : b[n] + b[n + 2] + a[n]) / 2;
  const [top, bottom] = [Math.min(from[1], to[1]) - 14, Math.max(from[1] + from[3], to[1] + to[3]) + 14];
  const across = (x) => [[x, ay], [x, by]];
  const along = (y) => [[ax, y], [bx, y]];
  const lead = (box, toward) => centreOf(box)[0] + Math.sign(toward - centreOf(box)[0]) * (box[2] / 2 + 13);
  const passing = () => {
    const stops = [[ax, ay], ...via, [bx, by]];
    return stops.slice(1).flatMap(([x, y], n) => {
      const turn = n === 0 ? lead(from, x) : n === via.length ? lead(to, stops[n][0]) : (x + stops[n][0]) / 2;
      return [[turn, stops[n][1]], [turn, y]];
    });
  };
  // A flow leaves a gateway, and reaches one, by its top or bottom.
  const elbows = [[[ax, by]], [[bx, ay]]];
  const choices = via.length
    ? [passing()]
    : from === to
      ? [[[ax, top], [from[0] - 12, top], [from[0] - 12, ay]]]
      : [...(from[2] <= to[2] ? elbows : elbows.reverse()), across(gap(0, from, to)), along(gap(1, from, to)), along(bottom), along(top)];
  const holds = ([x, y, w, h], [px, py]) => px >= x && px <= x + w && py >= y && py <= y + h;
  const trimmed = (points, box) => {
    const out = points.findIndex((point) => !holds(box, point));
    if (out < 1) return points;
    const edge = points[out].map((value, n) => clamp(value, box[n], box[n] + box[n + 2]));
    return [edge, ...points.slice(out)];
  };
  const paths = choices.map((turns) => trimmed(trimmed([[ax, ay], ...turns, [bx, by]], from).reverse(), to).reverse());
  const near = obstacles.filter((box) => box !== from && box !== to && overlap(box, around([from, to], 16)));
  const crossed = (points) =>
    points.slice(1).reduce((sum, point, n) => {
      const span = around([[...point, 0, 0], [...points[n], 0, 0]], 2);
      return sum + near.filter((box) => overlap(box, span)).length;
    }, 0);
  const costs = paths.map(crossed);
  return paths[costs.indexOf(Math.min(...costs))];
}

/** Bands for the lanes, unless the drawing mixes them. */
function laneBands(nodes, [left, , width]) {
  const lanes = Map.groupBy(nodes.filter((node) => node.lane), (node) => node.lane);
  const bands = [...lanes].map(([name, members]) => {
    const [, top, , height] = around(members.map((node) => node.box), 10);
    return { name, box: [left, top, width, height] };
  });
  if (bands.some((one) => bands.some((other) => one !== other && overlap(one.box, other.box)))) return [];
  return bands.map(({ name, box: [x, y, width, height] }) =>
    svg(
      "g",
      { class: "lane" },
      svg("rect", { x, y, width, height, rx: 4 }),
      svg("text", { transform: `translate(${x + 14} ${y + height / 2}) rotate(-90)` }, wrapped(name, 1.15 * height)[0]),
    ),
  );
}

/** `{ element, box, activities }`, with each activity's box and element by its entity. */
function drawDiagram({ nodes, arcs }) {
  const boxes = nodes.map((node) => node.box);
  const frames = new Set(boxes.filter((box) => box[2] > 150 && boxes.some((inner) => within(inner, box))));
  const obstacles = boxes.filter((box) => !frames.has(box));
  const [activities, extents] = [new Map(), [...boxes]];
  const shapes = nodes.map((node) => {
    const { text, extent } = caption(node, frames.has(node.box));
    const [x, y] = centreOf(node.box);
    const element = svg(
      "g",
      { class: `node ${node.shape}${frames.has(node.box) ? " frame" : ""}` },
      svg("title", {}, [node.label, node.lane].filter(Boolean).join("\n")),
      outline(node),
      node.sign && node.box[2] > 0 && svg("text", { x, y: y + 6, "font-size": 18 }, node.sign),
      text,
    );
    extents.push(extent);
    if (node.entity !== null) activities.set(node.entity, { element, box: node.box });
    return element;
  });
  const lines = arcs
    .map(({ ends, via, message }) => ({ ends: ends.map((end) => boxes[end]), via, message }))
    .filter(({ ends: [a, b] }) => !overlap(a, b) || (a === b && a[2] > 0))
    .map(({ ends, via, message }) => {
      const points = route(...ends, via, obstacles);
      extents.push(...points.map((point) => [...point, 0, 0]));
      return svg("polyline", { class: message ? "flow message" : "flow", points: points.join(" ") });
    });
  const box = around(extents, MARGIN);
  const isFrame = (shape) => shape.classList.contains("frame");
  const layers = [laneBands(nodes, box), shapes.filter(isFrame), lines, shapes.filter((s) => !isFrame(s))];
  return { element: svg("g", {}, layers), box, activities };
}
