// The page as a whole: its header, its controls, and what it shows first.
/* global $, data, ranks, spans, messages, collectives, stuck, Timeline, LAYERS, COLOURS, LATE, rankOf, rankList, plural, duration */
/* global fill, chip, showProfile, onPick, showMessage, goToNextMessage, showRound, showNextRound, drawMatrix, pointAtMatrix */

const timeline = new Timeline(onPick);

function showHeader() {
  document.title = `${data.program}: a Glass MPI trace`;
  $("program").textContent = data.program;
  $("summary").textContent = [
    plural(ranks, "rank"),
    duration(timeline.end),
    plural(spans.length, "event"),
    !data.calls_only && plural(messages.length, "message"),
    !data.calls_only && plural(collectives.length, "collective"),
  ].filter(Boolean).join(" · ");
  const dropped = data.dropped.reduce((sum, it) => sum + it, 0);
  const [from, to] = data.time ?? [];
  $("partial").textContent = [
    data.time && `Only the time from ${from} s ${to === null ? "on" : `to ${to} s`} was traced. The timeline counts from its first event.`,
    dropped > 0 && `${plural(dropped, "event")} did not fit in the trace. They are the grey gaps, and messages and collectives there are left out.`,
  ].filter(Boolean).join(" ");
  $("partial").hidden = !$("partial").textContent;
}

/** Says how the job failed, and where that left each rank. */
function showEnding() {
  $("ending").hidden = !data.ending && stuck.length === 0;
  const [headline, ...rest] = data.ending?.trim().split("\n") ?? [];
  $("ending-title").textContent = headline ? `The job failed: ${headline}` : "The job did not finish: these calls never returned.";
  $("report").hidden = rest.length === 0;
  $("report-text").textContent = data.ending ?? "";
  const groups = new Map();
  for (const call of stuck) {
    const key = `${call.source}: ${call.what}`;
    groups.set(key, [...(groups.get(key) ?? []), call]);
  }
  fill($("stuck"), ["stuck", "for", "in"], [...groups], ([text, calls]) => ({
    cells: [rankList(calls.map(rankOf)), duration(calls[0].end - calls[0].start), text],
    onclick: () => {
      onPick({ span: calls[0] });
      timeline.goTo(calls);
    },
  }), { head: 4 });
}

$("legend").append(...LAYERS.slice(0, data.calls_only ? 1 : undefined).map((name, layer) => chip(name, COLOURS[layer])), chip("waiting", LATE));
$("zoom-in").onclick = () => timeline.zoom(0.5);
$("zoom-out").onclick = () => timeline.zoom(2);
$("fit-messages").onclick = () => timeline.fitMessages();
$("fit-all").onclick = () => timeline.fit([]);
Object.assign($("layers"), { checked: timeline.hasLayers, onchange: () => timeline.showLayers($("layers").checked) });
$("previous-message").onclick = () => goToNextMessage(-1);
$("next-message").onclick = () => goToNextMessage(1);
$("previous-round").onclick = () => showNextRound(-1);
$("next-round").onclick = () => showNextRound(1);
Object.assign($("collective"), { max: collectives.length, oninput: () => showRound(1, true) });
$("measure").onchange = drawMatrix;
$("matrix").onpointermove = $("matrix").onclick = $("matrix").onkeydown = pointAtMatrix;
addEventListener("resize", () => {
  drawMatrix();
  showRound();
});
new ResizeObserver(() => document.body.style.setProperty("--top-height", `${$("top").offsetHeight + 8}px`)).observe($("top"));

showHeader();
showEnding();
showProfile();
const nothing = (what) => (data.calls_only ? `A trace of calls alone has no ${what}.` : `This trace has no ${what}.`);
if (messages.length > 0) showMessage(messages[0]);
else $("way-title").textContent = nothing("messages");
if (collectives.length === 0) $("collective-title").textContent = nothing("collectives");
if (messages.length === 0) $("cell").textContent = nothing("messages");
$("collective-controls").hidden = $("rounds").hidden = collectives.length === 0;
$("layers-label").hidden = $("fit-messages").hidden = !timeline.hasLayers;
$("matrix").hidden = messages.length === 0;
showRound(1);
drawMatrix();
