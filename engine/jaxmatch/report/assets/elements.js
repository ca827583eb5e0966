// What every page uses. Text enters the page only as text nodes and attribute values.

const data = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const fold = (text) => text.normalize("NFKC").toLowerCase();
const termsOf = (query) => fold(query).split(/\s+/).filter(Boolean);
const tail = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);
const upTo = (length) => Array.from({ length }, (_, place) => place);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child || child === 0) element.append(child);
  return element;
}

/** An element from "tag.class.class", attributes and listeners, and children. */
function html(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  return filled(element, attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function bar(share) {
  const style = `width: ${100 * clamp(Math.abs(share), 0, 1)}%`;
  return html("span.bar", {}, html(share < 0 ? "i.against" : "i", { style }));
}

/** Start the slider at the lowest score that there is, and show its value. */
function setUpThreshold(scores, changed) {
  const slider = $("threshold");
  const lowest = scores.reduce((low, score) => Math.min(low, score ?? 1), 0.99);
  slider.value = slider.min = Math.floor(100 * lowest) / 100;
  const show = () => ($("lowest").textContent = slider.valueAsNumber.toFixed(2));
  slider.addEventListener("input", () => (show(), changed()));
  show();
}

/** Run `actions[key]`, and move `list` by the arrows, except while a person types. */
function listenForKeys(list, actions = {}) {
  const keys = {
    arrowdown: () => list.move(1),
    arrowup: () => list.move(-1),
    j: () => list.move(1),
    k: () => list.move(-1),
    pagedown: () => list.move(10),
    pageup: () => list.move(-10),
    home: () => list.move(-Infinity),
    end: () => list.move(Infinity),
    "/": () => $("search").select(),
    ...actions,
  };
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (!$("list").offsetParent) return;
    if (event.target.type === "search") {
      if (!["enter", "escape", "arrowdown"].includes(key)) return;
      $("list").focus();
    } else if (Object.hasOwn(keys, key)) keys[key]();
    else return;
    event.preventDefault();
  });
}
