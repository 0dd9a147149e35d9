// The trace, as picture.rs wrote it, and what every part of the page needs. Names from the program are
// only ever set as text.
/* exported LAYERS, MPI, COLL, OS, COLOURS, INK, ACCENT, LATE, messages, arrows, collectives, ranks, calls, stuck, gaps */
/* exported rankOf, duration, count, plural, size, rankList, enclosing, firstVisible, sized, arrow */
"use strict";

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);

const LAYERS = ["mpi", "coll", "pml", "bml", "btl", "os"];
const [MPI, COLL, OS] = ["mpi", "coll", "os"].map((name) => LAYERS.indexOf(name));
const COLOURS = ["#a9c8f0", "#cdb6ec", "#9fdcc0", "#e6dc8a", "#f5c48d", "#b9c0ca"];
const [INK, ACCENT, LATE] = ["#1c2430", "#d1156b", "#f2a19b"];

const ranks = data.dropped.length;
const tracks = data.tracks.map(([rank, thread]) => ({ rank, thread, layers: LAYERS.map(() => []) }));
const spans = data.spans.map(([track, layer, start, end, ...texts]) => {
  const [name, what, source] = texts.map((index) => data.texts[index]);
  const row = tracks[track].layers[layer];
  // A call from a callback ends before the call round it, so `reach` is what a search can rely on.
  const span = { track, layer, start, end, name, what, source, reach: Math.max(end, row.at(-1)?.reach ?? 0) };
  row.push(span);
  return span;
});
const rankOf = (span) => tracks[span.track].rank;
// A wait in shared memory is drawn like a message, from the awaited rank's entry to the wait's end.
for (const wait of data.waits) wait.isWait = true;
const everything = [...data.messages, ...data.waits];
for (const message of everything) {
  message.steps = message.steps.map((index) => spans[index]);
  [message.send, message.matched] = [spans[message.send], spans[message.matched]];
  if (message.send) for (const span of message.steps) span.message = message;
  if (message.late) spans[message.late[1]].lost = message.late[0];
}
const arrows = everything.filter((it) => it.send).sort((a, b) => a.send.start - b.send.start);
const messages = arrows.filter((it) => !it.isWait);
const collectives = data.collectives
  .filter((it) => it.spans.length > 0)
  .map((it) => ({
    ...it,
    spans: it.spans.map((index) => spans[index]),
    messages: it.messages.map((index) => data.messages[index]),
    waits: it.waits.map((index) => data.waits[index]),
  }));
for (const collective of collectives) {
  for (const part of [...collective.spans, ...collective.messages, ...collective.waits]) part.collective = collective;
}

// A span's `lost` time is drawn red. A call's is the time that it waited, for the rank `late`.
const calls = spans.filter((span) => span.layer === MPI && span.source);
for (const [index, bytes, waited] of data.costs) Object.assign(spans[index], { bytes, lost: waited?.[0], late: waited?.[1] });
if (data.version === 1) workOutWaits();
for (const span of spans) if (span.name === "polls") span.lost = span.end - span.start;
const stuck = calls.filter((call) => call.what.endsWith("did not return"));
for (const call of stuck) call.lost = call.end - call.start;

/** Where each rank's events were dropped. */
const gaps = spans.filter((span) => span.name === "events dropped").map((gap) => {
  const rows = tracks.filter((track) => track.rank === rankOf(gap)).flatMap((track) => track.layers);
  const next = rows.map((row) => row.find((span) => span.start > gap.start)?.start ?? Infinity);
  return { ...gap, end: Math.min(...next, spans.at(-1).end) };
});

/** In the first version of the file, calls do not say how long they waited, but their messages do. */
function workOutWaits() {
  const blame = (wait, lost, late) => {
    const call = enclosing(wait, MPI);
    if (call && lost > 0) Object.assign(call, { lost: (call.lost ?? 0) + lost, late });
  };
  for (const { send, matched, cleared, late, from, to, bytes } of arrows) {
    if (late) blame(spans[late[1]], late[0], from);
    const wait = spans[cleared];
    if (wait && matched) blame(wait, Math.min(matched.end, wait.end) - wait.start, to);
    const call = enclosing(send, MPI);
    if (call) call.bytes = (call.bytes ?? 0) + bytes;
  }
}

const count = (number) => number.toLocaleString("en-US");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toPrecision(power ? 3 : 4))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** As in "rank 1", "ranks 0, 3" and "12 ranks". */
function rankList(some) {
  const list = [...new Set(some)].sort((a, b) => a - b);
  return list.length > 6 ? plural(list.length, "rank") : `${list.length > 1 ? "ranks" : "rank"} ${list.join(", ")}`;
}

/** Nanoseconds, in the unit that suits them, and exact to `step`. */
function duration(time, step = time / 100) {
  const [unit, name] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => time >= size) ?? [1, "ns"];
  const digits = unit === 1 || !step ? 0 : Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9));
  return `${(time / unit).toFixed(digits)} ${name}`;
}

/** The index of a row's first span that reaches `time`. */
function firstVisible(row, time) {
  let [low, high] = [0, row.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (row[middle].reach < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The innermost span of `layer` that holds `span`. */
function enclosing(span, layer) {
  const row = tracks[span.track].layers[layer];
  let found;
  for (let at = firstVisible(row, span.end); row[at]?.start <= span.start; at++) {
    if (row[at].end >= span.end) found = row[at];
  }
  return found;
}

/** Clears a canvas, and returns a pen that works in CSS pixels. */
function sized(canvas, height) {
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [canvas.clientWidth, height].map((it) => Math.round(it * devicePixelRatio));
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
}

function arrow(pen, [x1, y1, x2, y2], colour, width, isDashed) {
  const [angle, head] = [Math.atan2(y2 - y1, x2 - x1), 5 + 2 * width];
  Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: width });
  pen.setLineDash(isDashed ? [5, 4] : []);
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.lineTo(x2, y2);
  pen.stroke();
  pen.setLineDash([]);
  pen.beginPath();
  pen.moveTo(x2, y2);
  for (const side of [-0.4, 0.4]) pen.lineTo(x2 - head * Math.cos(angle + side), y2 - head * Math.sin(angle + side));
  pen.fill();
}
