// The headline figures, and the clock that everything else follows.

let now = 0;
let animation = null;

function redraw() {
  const share = data.seconds ? now / data.seconds : 0;
  byId("slider").value = now;
  byId("clock").textContent = `${now.toFixed(2)} s`;
  byId("playhead").style.setProperty("--share", share);
  tracks.forEach(({ value, read }) => (value.textContent = read(share)));
  const moment = at(data.moments, share);
  if (!moment) return;
  drawPlan(moment);
  listPaths(moment);
  drawJobs(byId("slowest").checked ? data.jobs.slowest : moment.block);
}

function seek(time) {
  now = clamp(time, 0, data.seconds);
  redraw();
}

function togglePlay() {
  const wasPlaying = animation !== null;
  cancelAnimationFrame(animation);
  animation = null;
  byId("play").textContent = wasPlaying ? "Play" : "Pause";
  if (wasPlaying) return;
  if (now >= data.seconds) now = 0;
  const step = (last) => (time) => {
    seek(now + (time - (last ?? time)) / 1000);
    if (now < data.seconds) animation = requestAnimationFrame(step(time));
    else togglePlay();
  };
  animation = requestAnimationFrame(step(null));
}

function layOut() {
  tracks.forEach(({ canvas, draw }) => draw(surface(canvas)));
  fitPlan();
  redraw();
}

function addTiles({ stats, signal }) {
  const load = (micros) => `${((micros * stats.rate) / stats.block / 1e4).toFixed(2)}%`;
  const tiles = [
    [decibels(signal.peak), "peak"],
    [decibels(signal.rms), "RMS"],
    [stats.peak_voices, `voices at most (${stats.peak_virtual_voices} virtual)`],
    [stats.peak_reverbs, "reverbs awake at most"],
    [load(stats.mean_us), `of real time: ${stats.mean_us.toFixed(0)} µs a block`],
    [load(stats.p99_us), "at the 99th percentile"],
  ];
  byId("tiles").append(...tiles.map(([figure, text]) => element("div", { className: "tile" }, element("b", {}, figure), text)));
}

// The page opens at `#t=SECONDS`, or else where the most paths are heard.
function openingTime() {
  const counts = data.moments.map((moment) => moment.path_count);
  const busiest = ((counts.indexOf(largest(counts)) + 0.5) / counts.length) * data.seconds;
  const asked = parseFloat(new URLSearchParams(location.hash.slice(1)).get("t"));
  return clamp(Number.isNaN(asked) ? busiest || 0 : asked, 0, data.seconds);
}

addTiles(data);
setUpPlan(redraw);
setUpTracks(seek);
setUpJobs(redraw);
Object.assign(byId("slider"), { max: data.seconds, oninput: (event) => seek(+event.target.value) });
byId("play").onclick = togglePlay;
addEventListener("resize", layOut);
now = openingTime();
layOut();
