// The plan, and the table of paths beside it.

const VIEWS = data.plan.flat
  ? { "screen plane": ([x, y]) => [x, -y] }
  : { "from above": ([x, , z]) => [x, z], "from the front": ([x, y]) => [x, -y], "from the side": ([, y, z]) => [-z, -y] };
const project = (point) => VIEWS[byId("view").value](point);
const camera = { x: 0, y: 0, scale: 1 };

// Andrew's monotone chain.
function hull(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const half = (list) => {
    const chain = [];
    for (const point of list) {
      while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), point) <= 0) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.reverse())];
}

function extent(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [smallest(xs), smallest(ys)];
  return { left, top, width: largest(xs) - left, height: largest(ys) - top };
}

function portalCorners({ center, normal, size }) {
  const cross = (a, b) => [0, 1, 2].map((n) => a[(n + 1) % 3] * b[(n + 2) % 3] - a[(n + 2) % 3] * b[(n + 1) % 3]);
  const unit = (vector) => vector.map((part) => part / Math.hypot(...vector));
  const across = !normal[0] && !normal[2] ? [1, 0, 0] : unit(cross([0, 1, 0], normal));
  const up = unit(cross(normal, across));
  return [[-1, -1], [-1, 1], [1, 1], [1, -1]].map(([a, b]) =>
    center.map((part, n) => part + (a * size[0] * across[n] + b * size[1] * up[n]) / 2));
}

// Frames the level and the walk. Far sounds would shrink them, so they count only with no level.
function fitPlan() {
  const corners = data.plan.shapes.flatMap((shape) => shape.corners);
  const sources = data.moments.flatMap((moment) => moment.paths.map((path) => path.points[0]));
  const walk = data.moments.map((moment) => moment.listener);
  const box = extent([...(corners.length ? corners : sources), ...walk].map(project));
  const { clientWidth, clientHeight } = byId("plan");
  camera.x = box.left + box.width / 2;
  camera.y = box.top + box.height / 2;
  camera.scale = 0.92 * Math.min(clientWidth / Math.max(box.width, 4), clientHeight / Math.max(box.height, 4));
}

function drawPlan(moment) {
  const { pen, width, height } = surface(byId("plan"));
  const place = (point) => {
    const [x, y] = project(point);
    return [width / 2 + (x - camera.x) * camera.scale, height / 2 + (y - camera.y) * camera.scale];
  };
  const line = (points, hue, lineWidth, alpha, dash = []) => {
    Object.assign(pen, { strokeStyle: colour(hue), fillStyle: colour(hue), lineWidth, globalAlpha: alpha });
    pen.setLineDash(dash);
    pen.beginPath();
    points.forEach((point) => pen.lineTo(...point));
    pen.stroke();
  };
  const dot = (point, radius) => {
    pen.beginPath();
    pen.arc(...point, radius, 0, 2 * Math.PI);
    pen.fill();
  };

  const captions = new Map();
  for (const shape of data.plan.shapes) {
    const [outline, hue] = [hull(shape.corners.map(place)), shape.zone ? "violet" : "blue"];
    line([...outline, outline[0]], hue, 1.5, 0.8, shape.zone ? [4, 3] : []);
    pen.globalAlpha = moment.awake.includes(shape.key) ? 0.22 : 0.04;
    pen.fill();
    const [box, needed] = [extent(outline), pen.measureText(shape.name).width];
    if (box.width > needed + 6 && box.height > 14) {
      captions.set(shape.key, [shape.name, box.left + box.width / 2, box.top + (box.height > 40 ? box.height - 10 : -8), hue, "center"]);
    } else if (box.height > 60 && !captions.has(shape.key)) {
      captions.set(shape.key, [shape.name, box.left + box.width + 5, box.top + box.height / 2, hue]);
    }
  }
  for (const portal of data.plan.portals) {
    const corners = portalCorners(portal).map(place);
    line([...corners, corners[0]], "red", 4, 1);
    line([...corners, corners[0]], "green", 4, moment.moved[portal.key] ?? portal.open);
  }
  line(data.moments.map((step) => place(step.listener)), "text", 1.5, 0.55, [2, 4]);

  const ear = place(moment.listener);
  for (const path of moment.paths.toReversed()) {
    const [points, strength] = [path.points.map(place), clamp(1 + path.db / 60, 0, 1)];
    line(points, "amber", 1 + 2 * strength, 0.25 + 0.75 * strength, path.through_walls ? [6, 5] : []);
    pen.globalAlpha = 1;
    dot(points[0], 4);
    const [x, y] = points[0];
    if (Math.hypot(x - ear[0], y - ear[1]) > 20) captions.set(`${x} ${y}`, [path.sound, x + 8, y, "amber"]);
  }
  const facing = project(moment.facing);
  Object.assign(pen, { fillStyle: colour("text"), globalAlpha: 0.3 });
  if (Math.hypot(...facing) > 0) {
    const angle = Math.atan2(facing[1], facing[0]);
    pen.beginPath();
    pen.moveTo(...ear);
    pen.arc(...ear, 26, angle - 0.5, angle + 0.5);
    pen.fill();
  }
  pen.globalAlpha = 1;
  dot(ear, 5);
  captions.forEach((entry) => caption(pen, ...entry));

  const metres = roundStep(50 / camera.scale);
  line([[2, height - 4], [2 + metres * camera.scale, height - 4]], "muted", 2, 1);
  caption(pen, `${+metres.toPrecision(3)} m`, 2, height - 14);
}

function listPaths({ room, paths, path_count }) {
  byId("heard-title").textContent = room === null ? "Heard outside" : `Heard in ${room}`;
  byId("paths").replaceChildren(...paths.map(({ sound, points, through_walls, db }) => {
    const legs = points.slice(1).map((point, n) => Math.hypot(...point.map((part, axis) => part - points[n][axis])));
    const route = through_walls ? "walls" : ["direct", "1 portal"][points.length - 2] ?? `${points.length - 2} portals`;
    const cells = [sound, route, `${legs.reduce((a, b) => a + b, 0).toFixed(1)} m`, decibels(db)];
    return element("tr", {}, ...cells.map((text, n) => element("td", { className: n > 1 ? "number" : "" }, text)));
  }));
  const more = path_count - paths.length;
  byId("more-paths").textContent = more ? `And ${more} weaker.` : paths.length ? "" : "No positioned sound is heard.";
}

function setUpPlan(redraw) {
  const canvas = byId("plan");
  byId("view").append(...Object.keys(VIEWS).map((name) => element("option", {}, name)));
  if (data.plan.left_out) byId("left-out").textContent = `${data.plan.left_out} shapes and portals far from the walk are left out.`;
  byId("view").onchange = canvas.ondblclick = () => {
    fitPlan();
    redraw();
  };
  canvas.onpointermove = (event) => {
    if (!event.buttons) return;
    camera.x -= event.movementX / camera.scale;
    camera.y -= event.movementY / camera.scale;
    redraw();
  };
  canvas.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const [before, factor] = [camera.scale, Math.exp(-clamp(event.deltaY, -30, 30) / 150)];
    camera.scale *= factor;
    camera.x += (event.offsetX - canvas.clientWidth / 2) * (1 / before - 1 / camera.scale);
    camera.y += (event.offsetY - canvas.clientHeight / 2) * (1 / before - 1 / camera.scale);
    redraw();
  };
}
