// The timeline: a lane for each rank, a row in it for each layer, and an arrow for each message.
/* global $, tracks, spans, arrows, COLOURS, INK, ACCENT, LATE, count, duration, firstVisible, sized, arrow */

const [GUTTER, AXIS] = [78, 22];
/** The BML's few choices share a row with the BTL, and the kernel's row is a thin one. */
const ROW_OF = [0, 1, 2, 3, 3, 4];
/** More arrows than this are a grey wash, and slow to draw. */
const MOST_ARROWS = 600;

class Timeline {
  /** What is marked: spans, and the messages whose arrows stand out. */
  marked = { spans: [], messages: [] };
  end = spans.reduce((end, span) => Math.max(end, span.end), 1);
  lane = Math.min(84, Math.max(420 / tracks.length, Math.min(30, 8000 / tracks.length)));
  row = this.lane / 5;
  canvas = $("timeline");
  #gaps = spans.filter((span) => span.name === "events dropped");
  #arrows = [];
  #isStale = false;

  constructor(onPick) {
    const canvas = this.canvas;
    let drag;
    canvas.addEventListener("wheel", (event) => {
      if (event.offsetX < GUTTER) return;
      event.preventDefault();
      this.pan(event.deltaX);
      this.zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.05 : 0.002)), this.timeAt(event.offsetX));
    });
    canvas.addEventListener("pointerdown", (event) => (drag = { x: event.clientX, travel: 0 }));
    addEventListener("pointerup", () => setTimeout(() => (drag = undefined)));
    canvas.addEventListener("pointermove", (event) => {
      if (drag && event.buttons) {
        this.pan(drag.x - event.clientX);
        drag = { x: event.clientX, travel: drag.travel + Math.abs(drag.x - event.clientX) };
      } else {
        const { message, span = message?.send } = this.pick(event.offsetX, event.offsetY);
        canvas.title = span?.what ?? "";
      }
    });
    canvas.addEventListener("click", (event) => drag?.travel > 4 || onPick(this.pick(event.offsetX, event.offsetY)));
    canvas.addEventListener("keydown", ({ key }) => {
      this.zoom({ "+": 0.5, "=": 0.5, "-": 2 }[key] ?? 1);
      this.pan({ ArrowLeft: -120, ArrowRight: 120 }[key] ?? 0);
    });
    new ResizeObserver(() => this.redraw()).observe($("lanes"));
    this.fitMessages();
  }

  get width() {
    return Math.max(1, this.canvas.clientWidth - GUTTER);
  }

  timeAt(x) {
    return this.from + ((x - GUTTER) / this.width) * this.length;
  }

  /** Shows `length` nanoseconds, as near to `from` as keeps the run in sight. */
  show(from, length) {
    this.length = Math.min(Math.max(length, 50), this.end * 1.2 + 50);
    this.from = Math.min(Math.max(from, -this.length / 10), this.end - this.length / 2);
    this.redraw();
  }

  fit(some) {
    const from = some.reduce((from, span) => Math.min(from, span.start), this.end);
    const length = some.reduce((to, span) => Math.max(to, span.end), from) - from;
    if (some.length > 0) this.show(from - length / 20, length * 1.1);
    else this.show(-this.end / 50, this.end * 1.04);
  }

  fitMessages() {
    const ends = (message) => (message.matched ? [{ start: message.send.start, end: message.matched.end }] : [message.send]);
    this.fit(arrows.flatMap(ends));
  }

  zoom(factor, about = this.from + this.length / 2) {
    const length = Math.min(Math.max(this.length * factor, 50), this.end * 1.2 + 50);
    this.show(about - ((about - this.from) * length) / this.length, length);
  }

  pan(pixels) {
    this.show(this.from + (pixels / this.width) * this.length, this.length);
  }

  mark(spans, messages) {
    this.marked = { spans, messages };
    this.redraw();
  }

  redraw() {
    if (!this.#isStale) requestAnimationFrame(() => this.draw());
    this.#isStale = true;
  }

  draw() {
    this.#isStale = false;
    const height = AXIS + tracks.length * this.lane;
    const [pen, width] = [sized(this.canvas, height), this.width];
    this.xOf = (time) => GUTTER + ((time - this.from) / this.length) * width;
    tracks.forEach(({ rank, thread }, index) => {
      pen.fillStyle = index % 2 ? "#fff" : "#f4f6f9";
      pen.fillRect(0, AXIS + index * this.lane, GUTTER + width, this.lane);
      pen.fillStyle = INK;
      if (this.lane >= 12) pen.fillText(thread ? `  thread ${thread}` : `rank ${rank}`, 6, AXIS + (index + 0.5) * this.lane);
    });
    pen.beginPath();
    pen.rect(GUTTER, 0, width, height);
    pen.clip();
    this.#drawAxis(pen, height);
    for (const track of tracks) for (const row of track.layers) this.#drawRow(pen, row);
    pen.fillStyle = "#d6453d";
    for (const gap of this.#gaps) pen.fillRect(this.xOf(gap.start), AXIS + gap.track * this.lane, 3, this.lane);
    Object.assign(pen, { strokeStyle: ACCENT, lineWidth: 2 });
    for (const span of this.marked.spans) pen.strokeRect(...this.#box(span));
    this.#drawArrows(pen, width);
  }

  #drawAxis(pen, height) {
    const power = 10 ** Math.ceil(Math.log10((this.length / this.width) * 110));
    const step = [power / 5, power / 2, power].find((it) => (it / this.length) * this.width >= 110) ?? power;
    for (let time = Math.max(0, Math.ceil(this.from / step) * step); time < this.from + this.length; time += step) {
      pen.fillStyle = "#d9dee6";
      pen.fillRect(this.xOf(time), 4, 1, height);
      pen.fillStyle = "#5a6575";
      pen.fillText(duration(time, step), this.xOf(time) + 4, AXIS / 2);
    }
  }

  #box(span) {
    const left = Math.max(this.xOf(span.start), GUTTER - 4);
    const width = Math.max(Math.min(this.xOf(span.end), 1e5) - left, 1);
    const top = AXIS + span.track * this.lane + (ROW_OF[span.layer] + 0.2) * this.row;
    return [left, top, this.xOf(span.end) < GUTTER - 4 ? 0 : width, this.row * (ROW_OF[span.layer] === 4 ? 0.5 : 0.92)];
  }

  /** Of the spans within one pixel only the first is drawn, so the cost follows the screen. */
  #drawRow(pen, row) {
    const pixel = this.length / this.width;
    for (let at = firstVisible(row, this.from); row[at]?.start < this.from + this.length; at++) {
      const span = row[at];
      if (span.reach < span.start + pixel) at = firstVisible(row, span.start + pixel) - 1;
      const [left, top, width, height] = this.#box(span);
      pen.fillStyle = COLOURS[span.layer];
      pen.fillRect(left, top, width > 3 ? width - 1 : width, height);
      if (span.lost) {
        pen.fillStyle = LATE;
        pen.fillRect(left, top, Math.max(0, Math.min(width, this.xOf(span.start + span.lost) - left)), height);
      }
      const room = Math.floor((width - 10) / 7.5);
      if (room > 4 && height >= 11) {
        const labels = [`${span.name}  ${span.source}`, span.name, `${span.name.slice(0, room - 1)}…`];
        pen.fillStyle = INK;
        pen.fillText(labels.find((label) => label.length <= room), left + 6, top + height / 2 + 1);
      }
    }
  }

  /** A message that was never matched gets a stub. */
  #line({ send, matched }) {
    const yOf = (span) => AXIS + span.track * this.lane + (ROW_OF[span.layer] + 0.66) * this.row;
    const [x, y] = [this.xOf(send.start), yOf(send)];
    return matched ? [x, y, this.xOf(matched.end), yOf(matched)] : [x, y, x + 14, y + 14];
  }

  #drawArrows(pen, width) {
    const to = this.from + this.length;
    const visible = arrows.filter((it) => it.send.start < to && (it.matched ?? it.send).end > this.from);
    const stride = Math.ceil(visible.length / MOST_ARROWS) | 1;
    this.#arrows = visible.filter((_, index) => index % stride === 0);
    const colour = this.#arrows.length > 150 ? "#1c243040" : "#1c2430a0";
    for (const message of this.#arrows) arrow(pen, this.#line(message), colour, 1, message.isWait);
    for (const message of this.marked.messages.slice(0, MOST_ARROWS)) arrow(pen, this.#line(message), ACCENT, 2, message.isWait);
    if (stride > 1) {
      const note = `one arrow in ${count(stride)} is drawn: zoom in for all`;
      const room = pen.measureText(note).width + 16;
      pen.clearRect(GUTTER + width - room, 0, room, AXIS);
      pen.fillStyle = ACCENT;
      pen.fillText(note, GUTTER + width - room + 8, AXIS / 2);
    }
  }

  /** The arrow near a point, or else the span under it. */
  pick(x, y) {
    let [message, nearest] = [undefined, 5];
    for (const candidate of this.#arrows) {
      const [x1, y1, x2, y2] = this.#line(candidate);
      const along = ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / ((x2 - x1) ** 2 + (y2 - y1) ** 2 || 1);
      const part = Math.min(1, Math.max(0, along));
      const distance = Math.hypot(x1 + part * (x2 - x1) - x, y1 + part * (y2 - y1) - y);
      if (distance < nearest) [message, nearest] = [candidate, distance];
    }
    if (message) return { message };
    const [from, to] = [this.timeAt(x - 2), this.timeAt(x + 2)];
    let span;
    tracks[Math.floor((y - AXIS) / this.lane)]?.layers.forEach((row, layer) => {
      if (ROW_OF[layer] !== Math.floor(((y - AXIS) % this.lane) / this.row - 0.2)) return;
      for (let at = firstVisible(row, from); row[at]?.start <= to; at++) if (row[at].end >= from) span = row[at];
    });
    return { span, message: span?.message };
  }
}
/* exported Timeline */
