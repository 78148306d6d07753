// The charts that run the length of the render.

const tracks = [];

// `draw` paints it once; `read` gives its value a share of the way through.
function addTrack(name, height, draw, read = () => "") {
  const [canvas, value] = [element("canvas", { style: `height: ${height}px` }), element("span", {})];
  byId("tracks").append(element("div", { className: "track" }, element("span", { title: name }, name), canvas, value));
  tracks.push({ canvas, value, draw, read });
}

// Fills each column up to its share of the height.
function area({ pen, width, height }, shares, hue, alpha = 1) {
  Object.assign(pen, { fillStyle: colour(hue), globalAlpha: alpha });
  pen.beginPath();
  pen.moveTo(0, height);
  shares.forEach((share, n) => {
    for (const edge of [n, n + 1]) pen.lineTo((edge * width) / shares.length, height * (1 - clamp(share, 0, 1)));
  });
  pen.lineTo(width, height);
  pen.fill();
}

function drawRuler({ pen, width, height }) {
  for (const time of ticks(data.seconds, width)) {
    const x = (time / data.seconds) * width;
    pen.fillStyle = colour("line");
    pen.fillRect(x, 0, 1, height);
    caption(pen, `${time} s`, x + 4, height / 2);
  }
}

function drawLevels(view) {
  const share = (db) => 1 + db / 60;
  area(view, data.signal.peaks.map(share), "blue", 0.35);
  area(view, data.signal.levels.map(share), "blue");
  for (const db of [-12, -30, -48]) caption(view.pen, `${db} dB`, view.width - 3, view.height * (1 - share(db)), "muted", "right");
}

function drawSpectrogram({ pen, width, height }) {
  const STOPS = [[15, 18, 24], [44, 24, 96], [134, 38, 126], [224, 84, 86], [255, 181, 71], [255, 250, 214]];
  const [LOUDEST, RANGE] = [12, 72];
  const { spectrogram, bands, hz: [lowest, highest] } = data.signal;
  const shades = atob(spectrogram);
  const image = new ImageData(shades.length / bands, bands);
  for (let n = 0; n < shades.length; n++) {
    const heat = clamp(1 - (shades.charCodeAt(n) - LOUDEST) / RANGE, 0, 0.999) * (STOPS.length - 1);
    const [from, to] = STOPS.slice(Math.floor(heat));
    const pixel = (bands - 1 - (n % bands)) * image.width + Math.floor(n / bands);
    image.data.set([...from.map((part, c) => part + (to[c] - part) * (heat % 1)), 255], 4 * pixel);
  }
  const picture = element("canvas", { width: image.width, height: image.height });
  picture.getContext("2d").putImageData(image, 0, 0);
  pen.drawImage(picture, 0, 0, width, height);
  for (const [hz, text] of [[100, "100 Hz"], [1e3, "1 kHz"], [1e4, "10 kHz"]]) {
    caption(pen, text, width - 3, height * (1 - Math.log(hz / lowest) / Math.log(highest / lowest)), "muted", "right");
  }
}

function addLanes(title, lanes, hue) {
  if (!lanes.length) return;
  byId("tracks").append(element("h2", {}, title, element("span", { className: "note" }, " shaded while awake; the height is the sounds mixed")));
  for (const { name, sounds } of lanes) {
    const most = largest(sounds);
    const draw = (view) => {
      area(view, sounds.map((count) => +(count >= 0)), hue, 0.22);
      area(view, sounds.map((count) => count / Math.max(most, 1)), hue);
    };
    addTrack(name, 14, draw, (share) => (at(sounds, share) < 0 ? "asleep" : `${at(sounds, share)} (most ${most})`));
  }
}

function addThreadLoads() {
  const threads = Object.values(data.jobs.busy);
  if (!threads.length || !data.seconds) return;
  const most = largest(threads.map(largest));
  const percent = (micros) => `${((100 * micros * threads[0].length) / (data.seconds * 1e6)).toFixed(1)}%`;
  byId("tracks").append(element("h2", {}, "Threads", element("span", { className: "note" }, ` time in jobs; the top is ${percent(most)} of real time`)));
  threads.forEach((busy, n) => {
    const draw = (view) => area(view, busy.map((micros) => micros / most), "red", 0.85);
    addTrack(`Thread ${n + 1}`, 18, draw, (share) => percent(at(busy, share)));
  });
}

function setUpTracks(seek) {
  const { signal, activity: { voices, virtual_voices, buses, reverbs } } = data;
  const totals = voices.map((count, n) => count + virtual_voices[n]);
  const most = Math.max(1, largest(totals));
  const drawVoices = (view) => {
    area(view, totals.map((count) => count / most), "amber", 0.3);
    area(view, voices.map((count) => count / most), "amber");
  };
  addTrack("Time", 16, drawRuler);
  addTrack("Peak and RMS", 64, drawLevels, (share) => `${decibels(at(signal.peaks, share))}\n${decibels(at(signal.levels, share))}`);
  addTrack("Spectrogram", 128, drawSpectrogram);
  addTrack("Voices", 32, drawVoices, (share) => `${at(voices, share)} rendered\n${at(virtual_voices, share)} virtual`);
  addLanes("Reverbs", reverbs, "violet");
  addLanes("Buses", buses, "green");
  addThreadLoads();
  for (const { canvas } of tracks) {
    canvas.onpointerdown = canvas.onpointermove = (event) => {
      if (event.buttons) seek((event.offsetX / canvas.clientWidth) * data.seconds);
    };
  }
}
