// A window on one diagram, which can be dragged and zoomed.

const TITLE = 26;
const SCALES = { largest: 1.15, close: 0.8, legible: 0.55 };

class Pane {
  /** `moved()` hears of each change of view. */
  constructor(side, moved) {
    const { element, box, activities } = drawDiagram(data.diagrams[side]);
    Object.assign(this, { drawing: element, box, activities, moved });
    this.name = svg("text", { class: "name" }, sides[side]);
    const cover = (name) => svg("rect", { class: name, width: "100%", height: "100%" });
    this.port = svg("svg", {}, cover("panel"), element, cover("border"));
    this.element = svg("g", {}, this.name, this.port);
    this.port.onwheel = (event) => {
      event.preventDefault();
      const { left, top } = this.port.ownerSVGElement.getBoundingClientRect();
      const at = [event.clientX - left - this.frame[0], event.clientY - top - this.frame[1]];
      this.zoom(Math.exp(-clamp(event.deltaY, -100, 100) / 400), at);
    };
    let dragged = 0;
    this.port.onpointerdown = () => (dragged = 0);
    this.port.onpointermove = ({ buttons, movementX, movementY }) => {
      if (buttons !== 1) return;
      dragged += Math.hypot(movementX, movementY);
      this.look(this.scale, [this.shift[0] + movementX, this.shift[1] + movementY]);
    };
    this.port.addEventListener("click", (event) => dragged > 5 && event.stopPropagation(), true);
  }

  get fitting() {
    return Math.min(SCALES.largest, this.frame[2] / this.box[2], this.frame[3] / this.box[3]);
  }

  /** Take this part of the stage. The diagram is shown whole, unless that would be too small to read. */
  place([x, y, width, height], whole) {
    this.frame = [x, y + TITLE, Math.max(width, 1), Math.max(height - TITLE, 1)];
    ["x", "y", "width", "height"].forEach((name, n) => this.port.setAttribute(name, this.frame[n]));
    filled(this.name, { x: x + 2, y: y + TITLE - 7 }, []);
    this.look(whole || this.fitting >= SCALES.legible ? this.fitting : SCALES.close, [Infinity, Infinity]);
  }

  look(scale, shift) {
    this.scale = scale;
    this.shift = shift.map((wanted, n) => {
      const [start, spare] = [-scale * this.box[n], this.frame[n + 2] - scale * this.box[n + 2]];
      return spare > 0 ? start + spare / 2 : clamp(wanted, start + spare, start);
    });
    this.drawing.setAttribute("transform", `translate(${this.shift}) scale(${scale})`);
    this.moved();
  }

  zoom(by, at = [this.frame[2] / 2, this.frame[3] / 2]) {
    const scale = clamp(this.scale * by, this.fitting, 3);
    this.look(scale, at.map((fixed, n) => fixed - ((fixed - this.shift[n]) * scale) / this.scale));
  }

  /** An activity's box on the stage. */
  boxOf(entity) {
    const offset = (n) => (n < 2 ? this.frame[n] + this.shift[n] : 0);
    return this.activities.get(entity).box.map((value, n) => value * this.scale + offset(n));
  }

  /** Bring an activity to the middle, unless it is well within view. */
  follow(entity) {
    const [middle, centre] = [centreOf(this.frame), centreOf(this.boxOf(entity))];
    const off = (n) => (Math.abs(middle[n] - centre[n]) > 0.3 * this.frame[n + 2] ? middle[n] - centre[n] : 0);
    this.look(this.scale, this.shift.map((value, n) => value + off(n)));
  }
}
