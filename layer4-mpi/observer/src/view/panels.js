// The panels for a message, a collective and the traffic between ranks.
/* global $, ranks, tracks, messages, collectives, timeline, LAYERS, MPI, COLL, OS, COLOURS, INK, ACCENT */
/* global rankOf, count, plural, duration, enclosing, firstVisible, sized, arrow, fill, element */
/* exported onPick, goToNextMessage, showNextRound, drawMatrix, pointAtMatrix */

function chip(text, background, indent = 0) {
  const chip = element("span", text, "layer");
  Object.assign(chip.style, { background, marginLeft: `${indent * 12}px` });
  return chip;
}

// A message's way.

let messageNumber = -1;

/** A span, after those that hold it. */
const withLayers = (span) => [enclosing(span, MPI), span.layer > MPI && enclosing(span, COLL), span].filter(Boolean);

/** The spans of all layers that begin within a span. */
function inside(span) {
  const within = (row) => row.slice(firstVisible(row, span.start), firstVisible(row, span.end) + 1);
  const all = tracks[span.track].layers.slice(span.layer + 1).flatMap(within);
  return all.filter((it) => it.start >= span.start && it.start <= span.end);
}

function showSteps(title, steps) {
  // A wait began long before the message came, so it is told where it ends.
  const timeOf = (span) => (span.layer > COLL && span !== span.message?.send ? span.end : span.start);
  const all = [...new Set(steps.toSorted((a, b) => timeOf(a) - timeOf(b)).flatMap(withLayers))];
  const order = (a, b) => a.track === b.track && a.layer === OS && b.layer === OS - 1 && b.start <= a.start && a.start <= b.end;
  for (let at = all.length - 1; at > 0; at--) if (order(all[at - 1], all[at])) all.splice(at - 1, 2, all[at], all[at - 1]);
  $("way-title").textContent = title;
  const rowOf = (span) => ({
    cells: [
      `${rankOf(span)}`,
      duration(span.start, 100),
      span.end > span.start ? duration(span.end - span.start) : "",
      [chip(LAYERS[span.layer], COLOURS[span.layer], span.layer), span.source ? `${span.source}: ${span.what}` : span.what],
    ],
    onclick: () => timeline.goTo([span]),
  });
  fill($("way"), ["rank", "from", "for", "step"], all, rowOf, { head: 18, tail: 8 });
}

function showMessage(message) {
  const { from, to, bytes, send, matched, steps } = message;
  chooseCollective(message.collective, message.round);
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
  timeline.goTo([message.send, ...message.steps].map((span) => enclosing(span, MPI) ?? span));
}

const goToNextMessage = (step) => goToMessage(messages[messageNumber + step]);

function onPick({ message, span }) {
  if (message) return showMessage(message);
  if (!span) return timeline.mark([], []);
  const steps = [span, ...inside(span)];
  showSteps(span.name, steps);
  timeline.mark([span], []);
  // A wait for a nonblocking collective holds only its messages.
  const found = [...steps, ...steps.map((it) => it.message), enclosing(span, COLL)].map((it) => it?.collective).filter(Boolean);
  chooseCollective(found.find((it) => it.operation !== "set-up") ?? found[0]);
}

// A collective's rounds.

let round = 1;

function chooseCollective(collective, round = 1) {
  if (!collective) return;
  $("collective").value = collectives.indexOf(collective) + 1;
  showRound(round);
}

function showRound(wanted = round, movesTimeline = false) {
  const collective = collectives[$("collective").value - 1];
  if (!collective) return;
  const last = collective.messages.reduce((last, it) => Math.max(last, it.round), 0);
  round = Math.min(Math.max(wanted, 1), last);
  const now = [...collective.messages.filter((it) => it.round === round), ...collective.waits];
  const [first] = collective.spans;
  const isPart = collective.spans.length < collective.size;
  $("collective-title").textContent = [
    `${enclosing(first, MPI)?.source ?? ""}: ${first.what}.`,
    isPart && `Only ${count(collective.spans.length)} of its ${plural(collective.size, "rank")} have it in this trace.`,
    collective.messages.some((it) => it.isEstimate) && "Its rounds are estimated from the times of its messages.",
  ].filter(Boolean).join(" ");
  const waits = now.length > 0 ? " A dashed arrow goes to each rank that waited, from the rank that it waited for." : "";
  $("round").textContent = last ? `round ${round} of ${last}: ${plural(now.length, "message")}` : `It sent no messages.${waits}`;
  // A disabled button would lose the keyboard's focus.
  [$("previous-round").ariaDisabled, $("next-round").ariaDisabled] = [round <= 1, round >= last];
  drawRound(collective, now);
  if (!movesTimeline) return;
  timeline.mark([], now);
  timeline.goTo([...collective.spans, ...collective.messages.flatMap((it) => it.steps)]);
}

const showNextRound = (step) => showRound(round + step, true);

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

let chosenCell = [0, 0];

/** For the pointer, and for the arrow keys and Enter. */
function pointAtMatrix(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Enter: [0, 0] }[event.key];
  if (event.key && !step) return;
  event.preventDefault();
  const pointed = [event.offsetY, event.offsetX].map((it) => Math.floor(((it - MARGIN) / SIDE) * ranks));
  const [from, to] = step ? chosenCell.map((it, axis) => it + step[axis]) : pointed;
  if (Math.min(from, to) < 0 || Math.max(from, to) >= ranks) return;
  chosenCell = [from, to];
  drawMatrix();
  const [pen, cell] = [$("matrix").getContext("2d"), SIDE / ranks];
  Object.assign(pen, { strokeStyle: ACCENT, lineWidth: 2 }).strokeRect(MARGIN + to * cell, MARGIN + from * cell, cell, cell);
  const pair = pairs.get(from * ranks + to);
  const traffic = pair ? `${plural(pair.messages, "message")}, ${plural(pair.bytes, "byte")}` : "nothing";
  $("cell").textContent = `From rank ${from} to rank ${to}: ${traffic}`;
  if (event.type === "click" || event.key === "Enter") goToMessage(pair?.first);
}
