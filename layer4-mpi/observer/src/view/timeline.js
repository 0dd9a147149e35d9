// The timeline: a lane for each rank, a row in it for each layer, and an arrow for each message.
/* global $, tracks, spans, arrows, gaps, stuck, COLOURS, INK, ACCENT, LATE, count, duration, firstVisible, sized, arrow */

const [GUTTER, AXIS] = [78, 22];
/** The BML's few choices share a row with the BTL, and the kernel's row is a thin one. */
const ROW_OF = [0, 1, 2, 3, 3, 4];
const KERNEL = 0.4;
/** A row is always tall enough for a label. If the lanes then do not fit, they scroll. */
const [LOWEST_ROW, TALLEST_ROW] = [12, 18];
/** More arrows than this are a grey wash, and slow to draw. */
const MOST_ARROWS = 600;

class Timeline {
  /** What is marked: spans, and the messages whose arrows stand out. */
  marked = { spans: [], messages: [] };
  end = spans.reduce((end, span) => Math.max(end, span.end), 1);
  canvas = $("timeline");
  /** The element that scrolls. The canvas stays at its top, and draws the lanes that are in sight. */
  lanes = $("lanes");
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
    canvas.addEventListener("keydown", (event) => {
      const action = {
        "+": () => this.zoom(0.5),
        "=": () => this.zoom(0.5),
        "-": () => this.zoom(2),
        ArrowLeft: () => this.pan(-120),
        ArrowRight: () => this.pan(120),
        ArrowUp: () => this.lanes.scrollBy(0, -this.lane),
        ArrowDown: () => this.lanes.scrollBy(0, this.lane),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
    this.lanes.addEventListener("scroll", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(this.lanes);
    addEventListener("resize", () => this.showLayers(this.hasLayers));
    this.showLayers(spans.some((span) => span.layer > 0));
    if (stuck.length > 0 || gaps.length > 0) this.fit([]);
    else this.fitMessages();
  }

  /** Gives each lane a row for each layer, or only one for its calls. */
  showLayers(hasLayers) {
    const [rows, room] = [hasLayers ? 4 + KERNEL + 0.3 : 1.4, innerHeight * 0.54 - AXIS];
    const row = Math.min(TALLEST_ROW, Math.max(LOWEST_ROW, room / tracks.length / rows));
    Object.assign(this, { hasLayers, row, lane: row * rows });
    $("all-lanes").style.height = `${Math.ceil(AXIS + tracks.length * this.lane)}px`;
    this.redraw();
  }

  /** The top of a track's lane on the canvas. */
  topOf(track) {
    return AXIS + track * this.lane - this.lanes.scrollTop;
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

  /** Zooms to some spans, and makes sure that the first one can be seen. */
  goTo(some) {
    this.fit(some);
    const top = this.topOf(some[0]?.track ?? 0);
    if (top < AXIS || top + this.lane > this.lanes.clientHeight) this.lanes.scrollBy(0, top - AXIS);
    this.lanes.scrollIntoView({ block: "nearest" });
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
    const height = this.lanes.clientHeight;
    const [pen, width] = [sized(this.canvas, height), this.width];
    this.xOf = (time) => GUTTER + ((time - this.from) / this.length) * width;
    const first = Math.floor(this.lanes.scrollTop / this.lane);
    const shown = tracks.slice(first, first + Math.ceil(height / this.lane) + 1);
    shown.forEach(({ rank, thread }, index) => {
      const top = this.topOf(first + index);
      pen.fillStyle = (first + index) % 2 ? "#fff" : "#f4f6f9";
      pen.fillRect(0, top, GUTTER + width, this.lane);
      pen.fillStyle = INK;
      pen.fillText(thread ? `  thread ${thread}` : `rank ${rank}`, 6, top + this.lane / 2);
    });
    pen.clearRect(0, 0, GUTTER + width, AXIS);
    this.#drawAxis(pen, height);
    pen.save();
    pen.beginPath();
    pen.rect(GUTTER, AXIS, width, height);
    pen.clip();
    pen.font = `${this.row < 15 ? 11 : 12}px system-ui, sans-serif`;
    for (const gap of gaps) this.#drawGap(pen, gap);
    for (const track of shown) for (const row of track.layers.slice(0, this.hasLayers ? undefined : 1)) this.#drawRow(pen, row);
    Object.assign(pen, { strokeStyle: ACCENT, lineWidth: 2 });
    for (const span of this.marked.spans) pen.strokeRect(...this.#box(span));
    const stride = this.#drawArrows(pen);
    pen.restore();
    const isCut = this.lanes.scrollHeight > height + 1;
    $("in-sight").textContent = [
      isCut && `Not all ${count(tracks.length)} lanes fit: scroll over their names for the rest.`,
      stride > 1 && `One arrow in ${count(stride)} is drawn: zoom in for all.`,
    ].filter(Boolean).join(" ");
  }

  #drawGap(pen, gap) {
    const [left, , width] = this.#box(gap);
    pen.fillStyle = "#d9dee6";
    pen.fillRect(left, this.topOf(gap.track), width, this.lane);
    pen.fillStyle = INK;
    if (width > 240) pen.fillText(gap.what, left + 8, this.topOf(gap.track) + this.lane / 2);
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
    const row = this.#rowOf(span);
    const top = this.topOf(span.track) + (row + 0.2) * this.row;
    return [left, top, this.xOf(span.end) < GUTTER - 4 ? 0 : width, row === 4 ? this.row * KERNEL : this.row - 1];
  }

  #rowOf(span) {
    return this.hasLayers ? ROW_OF[span.layer] : 0;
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
      const room = Math.floor((Math.min(width, this.width) - 10) / 7);
      if (room > 3 && ROW_OF[span.layer] < 4) {
        const short = span.name.replace(/^MPI_/, "");
        const labels = [`${span.name}  ${span.source}`, span.name, short, `${short.slice(0, room - 1)}…`];
        pen.fillStyle = INK;
        pen.fillText(labels.find((label) => label.length <= room), Math.max(left, GUTTER) + 5, top + height / 2 + 1);
      }
    }
  }

  /** A message that was never matched gets a stub. */
  #line({ send, matched }) {
    const yOf = (span) => this.topOf(span.track) + (this.#rowOf(span) + 0.66) * this.row;
    const [x, y] = [this.xOf(send.start), yOf(send)];
    return matched ? [x, y, this.xOf(matched.end), yOf(matched)] : [x, y, x + 14, y + 14];
  }

  /** Returns how many arrows there are for each one that is drawn. */
  #drawArrows(pen) {
    const to = this.from + this.length;
    const visible = arrows.filter((it) => it.send.start < to && (it.matched ?? it.send).end > this.from);
    const stride = Math.ceil(visible.length / MOST_ARROWS) | 1;
    this.#arrows = visible.filter((_, index) => index % stride === 0);
    const colour = this.#arrows.length > 150 ? "#1c243040" : "#1c2430a0";
    for (const message of this.#arrows) arrow(pen, this.#line(message), colour, 1, message.isWait);
    for (const message of this.marked.messages.slice(0, MOST_ARROWS)) arrow(pen, this.#line(message), ACCENT, 2, message.isWait);
    return stride;
  }

  /** The arrow near a point, or else the span under it. */
  pick(x, y) {
    if (x < GUTTER || y < AXIS) return {};
    let [message, nearest] = [undefined, 4];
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
    const track = Math.floor((y - this.topOf(0)) / this.lane);
    tracks[track]?.layers.forEach((row, layer) => {
      const wanted = this.hasLayers ? Math.max(0, Math.floor((y - this.topOf(track)) / this.row - 0.2)) : 0;
      if (ROW_OF[layer] !== wanted) return;
      for (let at = firstVisible(row, from); row[at]?.start <= to; at++) if (row[at].end >= from) span = row[at];
    });
    return { span, message: span?.message };
  }
}
/* exported Timeline */
