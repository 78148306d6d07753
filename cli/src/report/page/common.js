// What the other scripts share. Names reach the page only as text nodes or canvas text.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const rootStyle = getComputedStyle(document.documentElement);
const colour = (name) => rootStyle.getPropertyValue(`--${name}`);
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const decibels = (db) => (db <= -120 ? "silent" : `${db.toFixed(1)} dB`);

// The entry of a list that spans the render, a share of the way through.
const at = (list, share) => list[Math.min(list.length - 1, Math.floor(share * list.length))];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function key(name, hue) {
  return element("span", { className: "key", style: `color: ${colour(hue)}` }, name);
}

// Clears a canvas, and returns a context that draws sharply in CSS pixels, with its size.
function surface(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  return { pen, width, height };
}

// Text with a dark rim, which can be read over anything.
function caption(pen, text, x, y, hue = "muted", align = "left") {
  pen.save();
  Object.assign(pen, { globalAlpha: 1, lineWidth: 3, textAlign: align, strokeStyle: colour("page"), fillStyle: colour(hue) });
  pen.setLineDash([]);
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
  pen.restore();
}

// The first of 1, 2, 5, 10... times a power of ten that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((n) => n * power).find((step) => step >= least);
}

// Round values from 0 to `span`, no closer than 80 pixels.
function ticks(span, width) {
  if (!(span > 0 && width > 0)) return [];
  const step = roundStep((span * 80) / width);
  return Array.from({ length: Math.ceil(span / step) }, (_, n) => +(n * step).toPrecision(6));
}
