// The four panels under the timeline, and what ties them to it.
/* global $, data, ranks, tracks, spans, messages, arrows, collectives, Timeline, LAYERS, COLOURS, INK, ACCENT, LATE */
/* global count, plural, duration, enclosing, firstVisible, sized, arrow */

const [MPI, COLL, OS] = ["mpi", "coll", "os"].map((name) => LAYERS.indexOf(name));
const rankOf = (span) => tracks[span.track].rank;

function chip(text, background, indent = 0) {
  const chip = Object.assign(document.createElement("span"), { className: "layer", textContent: text });
  Object.assign(chip.style, { background, marginLeft: `${indent * 12}px` });
  return chip;
}

/** Each row has `cells`, which are text or lists of nodes, and may have an `onclick`. */
function fill(table, headings, rows) {
  table.replaceChildren();
  if (rows.length === 0) return;
  table.insertRow().append(...headings.map((textContent) => Object.assign(document.createElement("th"), { textContent })));
  for (const { cells, onclick } of rows) {
    const row = Object.assign(table.insertRow(), onclick && { onclick, className: "link" });
    for (const cell of cells) row.insertCell().append(...[cell].flat());
  }
}

// A message's way.

let messageNumber = -1;

/** A span, after those that hold it and before the system calls that it made. */
function withLayers(span) {
  const kernel = tracks[span.track].layers[OS];
  const first = firstVisible(kernel, span.start);
  const calls = span.layer > COLL ? kernel.slice(first, first + 3).filter((it) => it.start <= span.end) : [];
  return [enclosing(span, MPI), span.layer > MPI && enclosing(span, COLL), span, ...calls].filter(Boolean);
}

function showSteps(title, steps) {
  // A wait began long before the message came, so it is told where it ends.
  const timeOf = (span) => (span.message && span !== span.message.send ? span.end : span.start);
  const all = [...new Set(steps.toSorted((a, b) => timeOf(a) - timeOf(b)).flatMap(withLayers))];
  const order = (a, b) => a.track === b.track && a.layer === OS && b.layer === OS - 1 && b.start <= a.start;
  for (let at = all.length - 1; at > 0; at--) if (order(all[at - 1], all[at])) all.splice(at - 1, 2, all[at], all[at - 1]);
  $("way-title").textContent = title;
  fill($("way"), ["rank", "from", "for", "step"], all.map((span) => ({
    cells: [
      `${rankOf(span)}`,
      duration(span.start, 100),
      span.end > span.start ? duration(span.end - span.start) : "",
      [chip(LAYERS[span.layer], COLOURS[span.layer], span.layer), span.source ? `${span.source}: ${span.what}` : span.what],
    ],
    onclick: () => timeline.fit([span]),
  })));
}

function showMessage(message) {
  const { from, to, bytes, send, matched, steps } = message;
  if (message.isWait) {
    showSteps(`No message: rank ${to} waits for rank ${from} in shared memory`, [send, matched]);
    return timeline.mark(steps, [message]);
  }
  messageNumber = messages.indexOf(message);
  const title = `${count(messageNumber + 1)} of ${count(messages.length)}: ${plural(bytes, "byte")} from rank ${from} to rank ${to}`;
  showSteps(matched ? title : `${title}, with no match in this trace`, steps);
  timeline.mark(steps, [message]);
}

function goToMessage(message) {
  if (!message) return;
  showMessage(message);
  timeline.fit([message.send, ...message.steps].map((span) => enclosing(span, MPI) ?? span));
}

function onPick({ message, span }) {
  if (message) return showMessage(message);
  if (!span) return timeline.mark([], []);
  showSteps(span.name, [span]);
  timeline.mark([span], []);
  const number = collectives.findIndex((it) => it.spans.includes(span));
  if (number >= 0) {
    $("collective").value = number + 1;
    showRound(1);
  }
}

// A collective's rounds.

let round = 1;

function showRound(wanted, movesTimeline) {
  const collective = collectives[$("collective").value - 1];
  if (!collective) return;
  const last = collective.messages.reduce((last, it) => Math.max(last, it.round), 0);
  round = Math.min(Math.max(wanted, 1), last);
  const now = [...collective.messages.filter((it) => it.round === round), ...collective.waits];
  const [first] = collective.spans;
  $("collective-title").textContent = `${enclosing(first, MPI)?.source ?? ""}: ${first.what}`;
  const waits = now.length > 0 ? " A dashed arrow goes to each rank that waited, from the rank that it waited for." : "";
  $("round").textContent = last ? `round ${round} of ${last}: ${plural(now.length, "message")}` : `It sent no messages.${waits}`;
  [$("previous-round").disabled, $("next-round").disabled] = [round <= 1, round >= last];
  drawRound(collective, now);
  if (!movesTimeline) return;
  timeline.mark([], now);
  timeline.fit([...collective.spans, ...collective.messages.flatMap((it) => it.steps)]);
}

/** The ranks in a circle, with this round's messages over those of earlier rounds. */
function drawRound(collective, now) {
  const pen = sized($("rounds"), 260);
  const members = [...new Set([...collective.spans.map(rankOf), ...collective.messages.flatMap((it) => [it.from, it.to])])];
  const radius = Math.min(14, 300 / members.length);
  const places = new Map(members.sort((a, b) => a - b).map((rank, index) => {
    const angle = (index / members.length) * 2 * Math.PI;
    return [rank, [$("rounds").clientWidth / 2 + 110 * Math.sin(angle), 130 - 110 * Math.cos(angle)]];
  }));
  const draw = ({ from, to, isWait }, colour, width) => {
    const [[x1, y1], [x2, y2]] = [places.get(from), places.get(to)];
    const [dx, dy] = [x2 - x1, y2 - y1].map((it) => (it * (radius + 3)) / (Math.hypot(x2 - x1, y2 - y1) || 1));
    // Keeping to the right parts the two arrows of an exchange.
    const [sx, sy] = [-dy / 5, dx / 5];
    arrow(pen, [x1 + dx + sx, y1 + dy + sy, x2 - dx + sx, y2 - dy + sy], colour, width, isWait);
  };
  for (const message of collective.messages.filter((it) => it.round < round).slice(-2000)) draw(message, "#cfd5de", 1);
  for (const message of now) draw(message, ACCENT, 2);
  pen.textAlign = "center";
  for (const [rank, [x, y]] of places) {
    pen.fillStyle = COLOURS[COLL];
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.fillStyle = INK;
    if (radius >= 8) pen.fillText(rank, x, y + 1);
  }
}

// Late senders.

function showLateSenders() {
  const groups = new Map();
  for (const message of arrows.filter((it) => it.late)) {
    const [lost, call] = [message.late[0], enclosing(spans[message.late[1]], MPI)];
    const where = `${call?.source ?? ""} ${call?.name ?? ""}`;
    const key = `${message.to} ${message.from} ${where}`;
    const group = groups.get(key) ?? { where, lost: 0, times: 0, worst: message };
    groups.set(key, { where, lost: group.lost + lost, times: group.times + 1, worst: lost > group.worst.late[0] ? message : group.worst });
  }
  const sorted = [...groups.values()].sort((a, b) => b.lost - a.lost);
  const total = sorted.reduce((sum, it) => sum + it.lost, 0);
  $("late-title").textContent = total
    ? `Ranks spent ${duration(total)} waiting for ranks that had not yet sent, or entered the collective. Click a row for its worst case.`
    : "No rank waited for one that had not yet sent, or entered the collective.";
  fill($("late"), ["lost", "rank", "waited for", "times", "in"], sorted.slice(0, 10).map(({ where, lost, times, worst }) => ({
    cells: [duration(lost), `${worst.to}`, `rank ${worst.from}`, count(times), where],
    onclick: () => goToMessage(worst),
  })));
}

// The matrix.

const [MARGIN, SIDE] = [30, 270];
const pairs = new Map();
for (const message of messages) {
  const key = message.from * ranks + message.to;
  if (!pairs.has(key)) pairs.set(key, { first: message, bytes: 0, messages: 0 });
  pairs.get(key).bytes += message.bytes;
  pairs.get(key).messages += 1;
}

function drawMatrix() {
  const [pen, cell, measure] = [sized($("matrix"), MARGIN + SIDE), SIDE / ranks, $("measure").value];
  const most = [...pairs.values()].reduce((most, it) => Math.max(most, it[measure]), 1);
  const compact = new Intl.NumberFormat("en-US", { notation: "compact" });
  Object.assign(pen, { fillStyle: "#f4f6f9", textAlign: "center" });
  pen.fillRect(MARGIN, MARGIN, SIDE, SIDE);
  for (const pair of pairs.values()) {
    const [x, y, share] = [MARGIN + pair.first.to * cell, MARGIN + pair.first.from * cell, pair[measure] / most];
    const side = Math.max(1, cell > 6 ? cell - 1 : cell);
    pen.fillStyle = `hsl(214 70% ${86 - 52 * share}%)`;
    pen.fillRect(x, y, side, side);
    pen.fillStyle = share > 0.55 ? "#fff" : INK;
    if (cell >= 32) pen.fillText(compact.format(pair[measure]), x + cell / 2, y + cell / 2);
  }
  pen.fillStyle = INK;
  for (let rank = 0; rank < ranks; rank += Math.ceil(ranks / 9)) {
    pen.fillText(rank, MARGIN + (rank + 0.5) * cell, MARGIN / 2);
    pen.fillText(rank, MARGIN / 2, MARGIN + (rank + 0.5) * cell);
  }
}

function pointAtMatrix(event) {
  const [to, from] = [event.offsetX, event.offsetY].map((it) => Math.floor(((it - MARGIN) / SIDE) * ranks));
  if (Math.min(from, to) < 0 || Math.max(from, to) >= ranks) return;
  const pair = pairs.get(from * ranks + to);
  const traffic = pair ? `${plural(pair.messages, "message")}, ${plural(pair.bytes, "byte")}` : "nothing";
  $("cell").textContent = `From rank ${from} to rank ${to}: ${traffic}`;
  if (event.type === "click") goToMessage(pair?.first);
}

// The page as a whole.

const timeline = new Timeline(onPick);
const dropped = data.dropped.reduce((sum, it) => sum + it, 0);
document.title = `${data.program}: a Glass MPI trace`;
$("program").textContent = data.program;
$("summary").textContent = [
  plural(ranks, "rank"),
  duration(timeline.end),
  plural(spans.length, "event"),
  plural(messages.length, "message"),
  plural(collectives.length, "collective"),
].join(" · ");
$("dropped").hidden = dropped === 0;
$("dropped").textContent = `${plural(dropped, "event")} did not fit in the trace, and every figure here leaves them out. A red bar marks where each gap begins.`;
$("legend").append(...LAYERS.map((name, layer) => chip(name, COLOURS[layer])), chip("late sender", LATE));

$("zoom-in").onclick = () => timeline.zoom(0.5);
$("zoom-out").onclick = () => timeline.zoom(2);
$("fit-messages").onclick = () => timeline.fitMessages();
$("fit-all").onclick = () => timeline.fit([]);
$("previous-message").onclick = () => goToMessage(messages[messageNumber - 1]);
$("next-message").onclick = () => goToMessage(messages[messageNumber + 1]);
$("previous-round").onclick = () => showRound(round - 1, true);
$("next-round").onclick = () => showRound(round + 1, true);
Object.assign($("collective"), { max: collectives.length, oninput: () => showRound(1, true) });
$("measure").onchange = drawMatrix;
$("matrix").onpointermove = $("matrix").onclick = pointAtMatrix;
addEventListener("resize", () => {
  drawMatrix();
  showRound(round);
});

if (messages.length > 0) showMessage(messages[0]);
else $("way-title").textContent = "This run sent no messages.";
if (collectives.length === 0) $("collective-title").textContent = "This run had no collectives.";
$("collective-controls").hidden = $("rounds").hidden = collectives.length === 0;
showRound(1);
showLateSenders();
drawMatrix();
