// The jobs of one block, a row for each thread.

const JOB_HUES = { voices: "amber", reverb: "violet", link: "blue", bus: "green" };

function drawJobs({ frame, micros, count, spans }) {
  const [ROW, threads] = [22, Object.keys(data.jobs.busy).map(Number)];
  byId("jobs").style.height = `${ROW * threads.length + 16}px`;
  const { pen, width, height } = surface(byId("jobs"));
  const left = parseFloat(rootStyle.getPropertyValue("--label"));
  const scale = (width - left) / micros;
  threads.forEach((_, row) => {
    pen.fillStyle = colour("page");
    pen.fillRect(left, row * ROW, width - left, ROW - 2);
    caption(pen, `Thread ${row + 1}`, 0, (row + 0.5) * ROW, "text");
  });
  for (const [thread, kind, start, length] of spans) {
    pen.fillStyle = colour(JOB_HUES[kind] ?? "muted");
    pen.fillRect(left + start * scale, threads.indexOf(thread) * ROW, Math.max(1, length * scale - 1), ROW - 2);
  }
  for (const time of ticks(micros, width - left)) caption(pen, `${time} µs`, left + time * scale, height - 7);

  const { rate, block } = data.stats;
  const shown = count > spans.length ? ` The longest ${spans.length} are drawn.` : "";
  byId("block").textContent = `The block at ${(frame / rate).toFixed(2)} s ran ${count} jobs and took ${micros.toFixed(0)} µs of the ${((1e6 * block) / rate).toFixed(0)} µs that it lasts.${shown}`;
}

function setUpJobs(redraw) {
  byId("job-keys").append(...Object.entries(JOB_HUES).map(([kind, hue]) => key(kind, hue)));
  byId("slowest").onchange = redraw;
}
