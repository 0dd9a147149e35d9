// Tables, and the three that show the profile: by call site, by cause of waiting, and by rank.
/* global $, data, ranks, calls, timeline, onPick, rankOf, count, plural, size, rankList, duration */
/* exported showProfile */

const element = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });

/** So many more rows come with each click on a table's last one. */
const MORE_ROWS = 200;

/**
 * `rowOf` gives an item's `cells`, which are text or lists of nodes, and may give an `onclick`.
 * Beyond the `head` and the `tail`, one row says how many are left out, and shows more.
 */
function fill(table, headings, items, rowOf, { head = 10, tail = 0 } = {}) {
  table.replaceChildren();
  if (items.length === 0) return;
  table.insertRow().append(...headings.map((heading) => element("th", heading)));
  const add = ({ cells, onclick }) => {
    const row = Object.assign(table.insertRow(), onclick && { onclick, className: "link", tabIndex: -1 });
    for (const cell of cells) row.insertCell().append(...[cell].flat());
    return row;
  };
  const hidden = items.length - head - tail;
  for (const item of hidden > 1 ? items.slice(0, head) : items) add(rowOf(item));
  if (hidden > 1) {
    const onclick = () => {
      fill(table, headings, items, rowOf, { head: head + MORE_ROWS, tail });
      table.rows[head + 1].focus();
    };
    const row = add({ cells: [`${count(hidden)} more rows: show ${hidden > MORE_ROWS ? MORE_ROWS : "them"}`], onclick });
    row.classList.add("more");
    row.cells[0].colSpan = headings.length;
    for (const item of items.slice(head + hidden)) add(rowOf(item));
  }
  // A table is one stop for Tab, and the arrow keys move within it.
  const links = [...table.querySelectorAll(".link")];
  if (links.length > 0) links[0].tabIndex = 0;
  table.onkeydown = (event) => {
    const at = links.indexOf(event.target);
    const next = links[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1, Enter: at, " ": at }[event.key]];
    if (!next) return;
    event.preventDefault();
    for (const link of links) link.tabIndex = link === next ? 0 : -1;
    if (["Enter", " "].includes(event.key)) next.click();
    else next.focus();
  };
}

/** The same form as `mpiexec` writes, for a trace that has only its calls to go by. */
function profileOfCalls() {
  const shares = Array.from({ length: ranks }, (_, rank) => ({ rank, seconds: 0, mpi_seconds: 0, waiting_seconds: 0 }));
  const [sites, starts] = [new Map(), []];
  for (const call of calls.filter((it) => !/^MPI_Init(_thread)?$/.test(it.name))) {
    const [key, rank, seconds] = [`${call.name} ${call.source}`, rankOf(call), (call.end - call.start) / 1e9];
    const lost = Math.min(seconds, (call.lost ?? 0) / 1e9);
    if (!sites.has(key)) sites.set(key, { function: call.name, place: call.source, calls: 0, seconds: 0, bytes: 0, waiting_seconds: 0, waits: [] });
    const site = sites.get(key);
    Object.assign(site, { calls: site.calls + 1, seconds: site.seconds + seconds, bytes: site.bytes + (call.bytes ?? 0) });
    starts[rank] ??= call.start;
    shares[rank].seconds = (call.end - starts[rank]) / 1e9;
    shares[rank].mpi_seconds += seconds;
    if (!lost) continue;
    const why = call.late === undefined ? "unfinished" : "late";
    if (!site.waits.some((it) => it.for_rank === call.late)) site.waits.push({ why, for_rank: call.late, seconds: 0, ranks: [] });
    const wait = site.waits.find((it) => it.for_rank === call.late);
    wait.ranks.push([rank]);
    wait.seconds += lost;
    site.waiting_seconds += lost;
    shares[rank].waiting_seconds += lost;
  }
  return { ranks: shares, sites: [...sites.values()].sort((a, b) => b.seconds - a.seconds) };
}

const time = (seconds) => (seconds > 0 ? duration(seconds * 1e9) : "–");
const places = (site) => [site.place, ...(site.callers ?? [])].join(" < ");
const siteName = (site) => `${site.function} at ${places(site)}${site.through ? `, inside ${site.through}` : ""}`;

/** A row's click goes to the costliest of its calls, and each further click to the next. */
function stepper(title, isWanted, cost) {
  let [found, at] = [undefined, -1];
  return () => {
    found ??= calls.filter(isWanted).sort((a, b) => cost(b) - cost(a));
    at = (at + 1) % found.length;
    const call = found[at];
    title.textContent = call
      ? `Call ${count(at + 1)} of ${count(found.length)} in this trace, from the worst: ${duration(cost(call))} on rank ${rankOf(call)}. Click again for the next.`
      : "None of those calls is in the part of the run that was traced.";
    if (!call) return;
    onPick({ span: call });
    // A wait may have begun in the polls before the call.
    const length = Math.max(call.end - call.start, call.lost ?? 0);
    timeline.goTo([{ ...call, start: call.end - length * 1.3, end: call.end + length * 0.3 }]);
  };
}

function causeOf({ why, for_rank: rank, after, until }) {
  if (why === "unfinished") return "never returned";
  if (why === "unknown") return "polled in vain, or waited for another job";
  return `waited for rank ${rank}${after && until ? `, late after ${places(after)}, until ${places(until)}` : ""}`;
}

function showProfile() {
  const profile = data.profile ?? profileOfCalls();
  const isFrom = (site) => (call) => call.name === site.function && call.source === site.place;
  const extent = data.profile ? "The whole run" : "The calls in this trace";
  $("sites-title").textContent = `${extent}, all ranks together. Click a row to see its longest call.`;
  fill($("sites"), ["time", "waiting", "calls", "bytes", "call site"], profile.sites, (site) => ({
    cells: [time(site.seconds), time(site.waiting_seconds), count(site.calls), site.bytes ? size(site.bytes) : "–", siteName(site)],
    onclick: stepper($("sites-title"), isFrom(site), (call) => call.end - call.start),
  }));

  const waits = profile.sites.flatMap((site) => site.waits.map((wait) => ({ site, ...wait }))).sort((a, b) => b.seconds - a.seconds);
  const total = waits.reduce((sum, wait) => sum + wait.seconds, 0);
  $("late-title").textContent = total
    ? `${plural(new Set(waits.flatMap((wait) => wait.ranks.map(([rank]) => rank))).size, "rank")} waited for ${time(total)} in all. Click a row to see its worst case.`
    : "No rank waited for another.";
  fill($("late"), ["lost", "by", "in"], waits, (wait) => {
    const waiters = new Set(wait.ranks.map(([rank]) => rank));
    // A poll, `MPI_Finalize` and a call that never returned do not say whom they waited for.
    const isNamed = wait.why === "late" && !/^MPI_(Test|Im?probe|Finalize)/.test(wait.site.function);
    const isWanted = (call) => isFrom(wait.site)(call) && waiters.has(rankOf(call)) && (!isNamed || call.late === wait.for_rank);
    return {
      cells: [time(wait.seconds), rankList(waiters), `${siteName(wait.site)}: ${causeOf(wait)}`],
      onclick: stepper($("late-title"), isWanted, (call) => call.lost ?? call.end - call.start),
    };
  }, { head: 6 });

  const percent = (part, whole) => (whole > 0 ? `${Math.round((100 * part) / whole)}%` : "–");
  fill($("shares"), ["rank", "time", "in MPI", "waiting", ""], profile.ranks, (it) => {
    const bar = Object.assign(element("div", "", "share"), { role: "presentation" });
    for (const [name, part] of [["--mpi", it.mpi_seconds], ["--waiting", it.waiting_seconds]]) bar.style.setProperty(name, `${(100 * part) / (it.seconds || 1)}%`);
    return { cells: [`${it.rank}`, time(it.seconds), percent(it.mpi_seconds, it.seconds), percent(it.waiting_seconds, it.seconds), bar] };
  }, { head: 12 });
}
