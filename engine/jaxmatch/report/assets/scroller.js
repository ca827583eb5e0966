// A list of any length, of which only the rows in view are in the page.

// Browsers cut off taller elements, so beyond this one pixel of scrolling passes several.
const TALLEST = 8e6;

class Scroller {
  items = [];
  place = -1;

  /** `draw(item)` makes a row's element; `chosen(item)` hears of each selection. */
  constructor(element, height, draw, chosen = () => {}) {
    Object.assign(this, { element, height, draw, chosen });
    this.rows = html("div.rows");
    this.filler = html("div.filler", {}, this.rows);
    element.classList.add("scroller");
    element.append(this.filler);
    element.addEventListener("scroll", () => this.paint());
    new ResizeObserver(() => this.paint()).observe(element);
  }

  get item() {
    return this.items[this.place];
  }

  get speed() {
    const view = this.element.clientHeight;
    return Math.max(1, (this.items.length * this.height - view) / (TALLEST - view));
  }

  show(items, place = -1) {
    this.items = items;
    this.filler.style.height = `${Math.min(items.length * this.height, TALLEST)}px`;
    this.select(Math.min(place, items.length - 1));
  }

  move(by) {
    if (this.items.length) this.select(clamp(this.place + by, 0, this.items.length - 1));
  }

  select(place) {
    const { element, height, speed } = this;
    const top = Math.max(place, 0) * height;
    const wanted = clamp(element.scrollTop * speed, top + height - element.clientHeight, top);
    element.scrollTop = wanted / speed;
    this.place = place;
    this.paint();
    this.chosen(this.item);
  }

  paint() {
    const { element, height } = this;
    const offset = element.scrollTop * this.speed;
    const first = Math.floor(offset / height);
    const visible = this.items.slice(first, first + Math.ceil(element.clientHeight / height) + 1);
    this.rows.style.top = `${element.scrollTop - (offset % height)}px`;
    this.rows.replaceChildren(
      ...visible.map((item, n) => {
        const selected = first + n === this.place;
        const attributes = { role: "option", "aria-selected": selected, style: `height: ${height}px` };
        return filled(this.draw(item), { ...attributes, onclick: () => this.select(first + n) }, []);
      }),
    );
  }
}
