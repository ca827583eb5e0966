// How alike each two models of a collection are: the share of their activities that have a match.

class HeatMap {
  /** `open(a, b)` shows a pair of models. */
  constructor(open) {
    this.canvas = html("canvas", { role: "img", "aria-label": "Similarity of each two models" });
    const pairAt = ({ offsetX, offsetY }) => {
      const pair = [offsetY - this.top, offsetX - this.left].map((at) => Math.floor(at / this.cell));
      return pair[0] !== pair[1] && pair.every((n) => n >= 0 && n < sides.length) ? pair : null;
    };
    this.canvas.onclick = (event) => pairAt(event) && open(...pairAt(event).sort((a, b) => a - b));
    this.canvas.onmousemove = (event) => {
      const pair = pairAt(event);
      const share = pair && Math.round(100 * (this.shares.get(HeatMap.code(...pair)) ?? 0));
      this.canvas.title = pair ? `${sides[pair[0]]} and ${sides[pair[1]]}: ${share}% matched` : "";
      this.canvas.style.cursor = pair ? "pointer" : "";
    };
  }

  static code(a, b) {
    return Math.min(a, b) * sides.length + Math.max(a, b);
  }

  static measure() {
    const sizes = sides.map(() => 0);
    for (const side of entities.side) sizes[side]++;
    const [shares, seen] = [new Map(), new Set()];
    const add = (entity, partner) => {
      const [a, b] = [entities.side[entity], entities.side[partner]];
      if (seen.has(entity * sides.length + b)) return;
      seen.add(entity * sides.length + b);
      shares.set(HeatMap.code(a, b), (shares.get(HeatMap.code(a, b)) ?? 0) + 1 / (sizes[a] + sizes[b]));
    };
    rows.source.forEach((source, row) => {
      if (!review.stands(row)) return;
      add(source, rows.target[row]);
      add(rows.target[row], source);
    });
    return shares;
  }

  /** Fill a square of `room` pixels, or more where the cells would be too small to hit. */
  paint(room, current) {
    const [n, pen, style] = [sides.length, this.canvas.getContext("2d"), getComputedStyle(document.body)];
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const cell = (this.cell = Math.floor(clamp(room / n, clamp(3000 / n, 1, 12), 64)));
    const named = cell >= 12;
    const longest = sides.reduce((most, name) => Math.max(most, ruler.measureText(name).width), 0);
    this.left = named ? Math.min(170, 0.86 * longest) + 34 : 0;
    this.top = named ? 18 : 0;
    const [width, height] = [this.left + n * cell + 2, this.top + n * cell + 2];
    const sharp = n > 100 ? 1 : devicePixelRatio;
    Object.assign(this.canvas, { width: width * sharp, height: height * sharp });
    this.canvas.style.width = `${width}px`;
    pen.scale(sharp, sharp);
    Object.assign(pen, { font: `${cell < 20 ? 9 : 12}px ${style.fontFamily}`, textBaseline: "middle" });
    const square = (a, b) => [this.left + b * cell, this.top + a * cell, cell - (cell > 4), cell - (cell > 4)];
    const middle = (place) => (place + 0.5) * cell;

    pen.fillStyle = colour("muted");
    for (const [place, name] of named ? sides.entries() : []) {
      pen.textAlign = "right";
      pen.fillText(`${tail(name, 28)}  ${place + 1}`, this.left - 6, this.top + middle(place), this.left - 8);
      pen.textAlign = "center";
      pen.fillText(place + 1, this.left + middle(place), 9, cell - 1);
    }
    pen.fillStyle = colour("ground");
    pen.fillRect(this.left, this.top, n * cell, n * cell);
    this.shares = HeatMap.measure();
    for (const [code, share] of this.shares) {
      const pair = [Math.floor(code / n), code % n];
      for (const [a, b] of [pair, pair.toReversed()]) {
        Object.assign(pen, { fillStyle: colour("accent"), globalAlpha: 0.06 + 0.94 * share });
        pen.fillRect(...square(a, b));
        Object.assign(pen, { fillStyle: share > 0.6 ? colour("paper") : colour("ink"), globalAlpha: 1 });
        if (cell >= 20) pen.fillText(Math.round(100 * share), this.left + middle(b), this.top + middle(a));
      }
    }
    Object.assign(pen, { strokeStyle: colour("ink"), lineWidth: 2 });
    if (current) pen.strokeRect(...square(...current));
  }
}
