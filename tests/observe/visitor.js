// Uses the page as a reader would, and leaves what it saw in an element at the end.
/* global $, timeline, messages */

function clickAt(canvas, x, y) {
  const { left, top } = canvas.getBoundingClientRect();
  canvas.dispatchEvent(new MouseEvent("click", { clientX: left + x, clientY: top + y }));
}

const seen = { summary: $("summary").textContent };
$("fit-all").click();
const whole = timeline.length;
$("zoom-in").click();
seen.zoom = Math.round(whole / timeline.length);

// A point on the large message's arrow, which runs from the first lane to the second.
const { send, matched } = messages.find((message) => message.bytes === 1 << 20);
timeline.fit([{ start: send.start, end: matched.end }]);
timeline.draw();
clickAt(timeline.canvas, timeline.xOf((send.start + matched.end) / 2), 22 + timeline.lane / 2 + 2.66 * timeline.row);
const pixels = timeline.canvas.getContext("2d").getImageData(0, 0, timeline.canvas.width, timeline.canvas.height).data;
seen.isPainted = new Uint32Array(pixels.buffer).includes(0xfff0c8a9);
[seen.title, seen.way] = [$("way-title").textContent, $("way").textContent];
seen.images = document.images.length;

$("next-round").click();
seen.round = $("round").textContent;
seen.late = $("late").textContent;
clickAt($("matrix"), 130, 60);
seen.cell = $("cell").textContent;
document.body.append(Object.assign(document.createElement("output"), { textContent: JSON.stringify(seen) }));
