// Keys, folds that open in steps, the filter, copying and memory. The page reads without any of it.
"use strict";
const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const box = (element) => element.getBoundingClientRect();
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const main = document.querySelector("main");
const files = all(".file");
const treeLinks = new Map(all("#tree a").map((link) => [byId(link.hash.slice(1)), link]));
document.body.classList.add("scripted");

// A sandboxed page has no storage and no history, and may not even look at them.
function ifAllowed(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

// ---- Where the reader is

// What a key, a link or a click last chose. It counts until the reader scrolls away from it.
let chosen = null;

// The top of what the bar, and the heading that sticks under it, leave to be seen of an element.
function visibleTop(element) {
  const heading = element?.parentElement.closest(".file")?.firstElementChild;
  return box(byId("bar")).bottom + (heading ? heading.offsetHeight : 0);
}

function isInWindow(element) {
  const { top, bottom } = box(element);
  return bottom > visibleTop(element) && top < innerHeight;
}

const current = () => (chosen?.checkVisibility() && isInWindow(chosen) ? chosen : null);
const currentFile = () => current()?.closest(".file") ?? files.find(isInWindow);

function choose(element) {
  chosen?.classList.remove("current");
  (chosen = element)?.classList.add("current");
  follow();
}

let followed = null;
function follow() {
  const file = currentFile();
  if (file === followed) return;
  followed?.classList.remove("here");
  treeLinks.get(followed)?.removeAttribute("aria-current");
  followed = file;
  file?.classList.add("here");
  treeLinks.get(file)?.setAttribute("aria-current", "true");
  scrollTree();
}

function scrollTree() {
  const [link, tree] = [treeLinks.get(followed), byId("tree")];
  if (link?.checkVisibility() && (box(link).top < box(tree).top || box(link).bottom > box(tree).bottom)) {
    tree.scrollTop = link.offsetTop - tree.clientHeight / 2;
  }
}
addEventListener("scroll", follow, { passive: true });
byId("files").addEventListener("toggle", scrollTree);

// Lines far from the window have only a guessed height. As they come near and get their real one,
// they may push the destination away, so a jump is made again in the next few frames.
const SETTLING_FRAMES = 3;
let pendingJump = 0;

function jump(scroll, frames = SETTLING_FRAMES) {
  cancelAnimationFrame(pendingJump);
  scroll();
  if (frames) pendingJump = requestAnimationFrame(() => jump(scroll, frames - 1));
}

// For the same reason, a place is kept by line and not by pixel.
function place() {
  const file = files.find(isInWindow);
  const lines = file?.open && all(".lines", file).find(isInWindow);
  const line = lines && all("i", lines).find(isInWindow);
  const element = isInWindow(byId("summary")) || !file ? byId("summary") : line || file;
  return { id: element.id, top: box(element).top };
}

function returnTo(kept) {
  const [element] = kept ? linkedElements(`#${kept.id}`) : [];
  if (!element) return;
  uncover(element);
  element.scrollIntoView();
  jump(() => scrollBy(0, box(element).top - kept.top));
}

// ---- Folds

const STEP = Number(document.body.dataset.step);
const isLine = (row) => row.tagName === "DIV";

function newChunk(rows) {
  const chunk = Object.assign(document.createElement("div"), { className: "lines" });
  chunk.style.cssText = `--split:${rows.length};--unified:${rows.length}`;
  chunk.append(...rows);
  return chunk;
}

function newFold(summary, rows) {
  if (rows.length === 1 && !isLine(rows[0])) return Object.assign(rows[0], { className: "missing" });
  const fold = Object.assign(document.createElement("details"), { className: "fold" });
  fold.append(summary.cloneNode(true), document.createElement("div"));
  fold.lastChild.append(...rows);
  const size = rows.reduce((sum, row) => sum + Number(row.dataset.rows ?? 1), 0);
  fold.querySelector(".count").textContent = counted(size, "line");
  if (rows.every((row) => row.className === "same")) fold.querySelector(".differs")?.remove();
  return fold;
}

// Unchanged lines wait as text, which makes a large page open sooner.
function parseLines(parent) {
  for (const waiting of all("noscript", parent)) waiting.outerHTML = waiting.textContent;
}

// Takes some rows out of a fold. Each run of the others is a fold of its own.
function unfold(fold, isWanted) {
  parseLines(fold);
  const rows = [...fold.lastElementChild.children];
  const runs = [];
  rows.forEach((row, index) => {
    const isShown = isLine(row) && isWanted(index, rows);
    const last = runs.at(-1);
    if (last?.isShown === isShown && !(isShown && last.rows.length === STEP)) last.rows.push(row);
    else runs.push({ isShown, rows: [row] });
  });
  const summary = fold.firstElementChild;
  const parts = runs.map((run) => (run.isShown ? newChunk(run.rows) : newFold(summary, run.rows)));
  fold.replaceWith(...parts);
  return parts;
}

const CONTEXT = 3;
const isNearChange = (index, rows) =>
  rows.slice(Math.max(index - CONTEXT, 0), index + CONTEXT + 1).some((row) => isLine(row) && row.className !== "same");
const FOLD_BUTTONS = {
  down: (index) => index < STEP,
  up: (index, rows) => index >= rows.length - STEP,
  all: () => true,
};

// A click beside the buttons shows a step at each end that has code next to it.
function clickFold(fold, target) {
  const ends = all("button:not([value=all])", fold).filter((button) => getComputedStyle(button).visibility !== "hidden");
  const steps = (target.matches("button") ? [target] : ends).map((button) => FOLD_BUTTONS[button.value]);
  const isInStep = (index, rows) => steps.some((step) => step(index, rows));
  const hadFocus = fold.contains(document.activeElement);
  const parts = unfold(fold, target.matches(".differs") ? isNearChange : steps.length ? isInStep : FOLD_BUTTONS.all);
  const rest = parts.find((part) => part.matches(".fold"));
  if (hadFocus) rest?.querySelector(target.value ? `[value=${target.value}]` : "summary").focus({ preventScroll: true });
}

for (const summary of all(".fold > summary")) summary.prepend(byId("fold-buttons").content.cloneNode(true));

// ---- Links to lines: #f0a1b2cR12 is line 12 of the new side, and #f0a1b2cR12-20 a range

function linkedElements(hash) {
  const element = byId(hash.slice(1));
  const [, fileId, side, first, last = first] = hash.match(/^#(\w+)([LR])(\d+)(?:-(\d+))?$/) ?? [];
  const file = fileId && byId(fileId);
  if (element || !file) return element ? [element] : [];
  parseLines(file);
  const numberOf = (line) => Number(line.id.slice(fileId.length + 1));
  const lines = all(`i[id^=${fileId}${side}]`, file).filter((line) => first <= numberOf(line) && numberOf(line) <= last);
  return lines.length ? lines : [file];
}

function uncover(element) {
  if (element.closest(".file")?.hidden) clearFilter();
  const fold = element.closest(".fold");
  if (fold) {
    parseLines(fold);
    const at = [...fold.lastElementChild.children].indexOf(element.parentElement);
    unfold(fold, (index) => Math.abs(index - at) <= STEP / 2);
  }
  for (let above = element; (above = above.parentElement?.closest("details")); ) above.open = true;
}

function highlight(elements) {
  for (const line of all(".linked")) line.classList.remove("linked");
  for (const number of elements.filter((element) => element.matches("i"))) {
    const cells = number.matches(".same > *, .respaced > *") ? number.parentElement.children : [number, number.nextSibling];
    for (const cell of cells) cell.classList.add("linked");
  }
}

function goTo(hash) {
  const elements = linkedElements(hash);
  const [first] = elements;
  if (!first) return;
  elements.forEach(uncover);
  if (first.matches(".file") && !viewedBox(first).checked) first.open = true;
  highlight(elements);
  jump(() => first.scrollIntoView());
  choose(first.closest(".file > *") ?? first);
}

function linkTo(line, isRange) {
  const [, prefix, number] = line.id.match(/^(.*[LR])(\d+)$/);
  const from = isRange && document.querySelector(`.linked[id^=${prefix}]`)?.id.slice(prefix.length);
  const hash = from ? `#${prefix}${Math.min(from, number)}-${Math.max(from, number)}` : `#${line.id}`;
  ifAllowed(() => history.replaceState(null, "", hash));
  highlight(linkedElements(hash));
}

addEventListener("popstate", ({ state }) => (state ? returnTo(state) : goTo(location.hash)));
addEventListener("click", (event) => {
  const { target } = event;
  const [link, foldBar] = [target.closest("a[href]"), target.closest(".fold > summary")];
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    // The browser would open the whole fold, and not just the lines around the target.
    event.preventDefault();
    ifAllowed(() => {
      history.replaceState(place(), ""); // "Back" returns to this very line.
      history.pushState(null, "", link.hash);
    });
    byId("files").togglePopover(false);
    goTo(link.hash);
  } else if (foldBar) {
    event.preventDefault();
    clickFold(foldBar.parentElement, target);
  } else if (target.matches("main i")) {
    linkTo(target, event.shiftKey);
  }
});

// A group's sign names the group when it is pointed at.
main.addEventListener("mouseover", ({ target }) => {
  if (target.matches("i > a")) target.title ||= byId(target.hash.slice(1)).querySelector(".phrase").textContent;
});

// ---- Copying

function selectAnySide() {
  for (const file of files) file.classList.remove("selects-old", "selects-new");
}

addEventListener("pointerdown", ({ target, shiftKey, button }) => {
  const [file, cell] = [target.closest(".file"), target.closest(".two-sided i + code")];
  if (file) choose(target.closest(".hunk, .lines:not(.hunk *), .file"));
  if (shiftKey || button) return;
  selectAnySide();
  if (cell && isSplit()) file.classList.add(cell.matches(".old") ? "selects-old" : "selects-new");
});

// The selected lines and nothing else: a browser would lose blank ones, and add labels.
addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed || document.activeElement.matches("[type=search], textarea")) return;
  // Firefox cuts a selection into many ranges, around what cannot be selected.
  const [range, last] = [selection.getRangeAt(0).cloneRange(), selection.getRangeAt(selection.rangeCount - 1)];
  range.setEnd(last.endContainer, last.endOffset);
  const common = range.commonAncestorContainer;
  const parent = common instanceof Element ? common : common.parentElement;
  if (!parent.closest("main") || parent.closest("summary, p")) return;
  const cells = parent.closest("i + code") ? [parent.closest("code")] : all("i + code", parent);
  const isSelected = (cell) =>
    range.intersectsNode(cell) && cell.checkVisibility() && getComputedStyle(cell).userSelect !== "none";
  const lines = cells.filter(isSelected).map((cell) => selectedText(cell, range));
  if (!lines.length) return;
  event.clipboardData.setData("text/plain", lines.join("\n"));
  event.preventDefault();
});

function selectedText(cell, range) {
  const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  let text = "";
  for (let node; (node = walker.nextNode()); ) {
    if (!range.intersectsNode(node) || node.parentElement.matches("a, small")) continue;
    const start = node === range.startContainer ? range.startOffset : 0;
    text += node.data.slice(start, node === range.endContainer ? range.endOffset : undefined);
  }
  return text;
}

// ---- Viewed files

const viewedBox = (file) => file.firstElementChild.querySelector("input");

function countViewed() {
  const viewed = files.filter((file) => viewedBox(file).checked).length;
  for (const element of all("#progress progress, #progress output")) element.value = viewed;
}

for (const file of files) {
  const input = viewedBox(file);
  const [key, startsOpen] = [`hostlib-viewed-${input.value}`, file.open];
  const show = () => {
    file.open = startsOpen && !input.checked;
    treeLinks.get(file).classList.toggle("done", input.checked);
  };
  input.checked = Boolean(ifAllowed(() => localStorage.getItem(key)));
  if (input.checked) show();
  input.addEventListener("change", () => {
    ifAllowed(() => (input.checked ? localStorage.setItem(key, "1") : localStorage.removeItem(key)));
    show();
    countViewed();
    if (box(file).top < visibleTop()) jump(() => file.scrollIntoView());
    choose(file);
  });
}
countViewed();

// ---- The filter

function filterFiles(query) {
  const words = query.toLowerCase().split(/\s+/);
  for (const [file, link] of treeLinks) {
    const path = file.querySelector("bdi").textContent.toLowerCase();
    file.hidden = link.parentElement.hidden = !words.every((word) => path.includes(word));
  }
  for (const folder of all("#tree details")) {
    folder.parentElement.hidden = !folder.querySelector("li:not([hidden]) > a");
    folder.open ||= Boolean(query);
  }
  const shown = files.filter((file) => !file.hidden).length;
  byId("matches").value = query ? `${shown} of ${counted(files.length, "file")}` : "";
  follow();
}

function clearFilter() {
  byId("filter").value = "";
  filterFiles("");
}

byId("filter").addEventListener("input", ({ target }) => filterFiles(target.value));
byId("filter").addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape") clearFilter();
  if (key === "Enter") treeLinks.get(files.find((file) => !file.hidden))?.click();
  if (key === "Enter" || key === "Escape") target.blur();
});

// ---- The layout

const isSplit = () => Boolean(getComputedStyle(byId("split").labels[0]).getPropertyValue("--is-chosen"));

function setLayout(name) {
  const kept = place();
  byId(name).checked = true;
  selectAnySide();
  returnTo(kept);
}

for (const input of all("[name=layout]")) {
  input.addEventListener("change", () => ifAllowed(() => localStorage.setItem("hostlib-layout", input.id)));
  input.labels[0].addEventListener("click", (event) => {
    event.preventDefault();
    setLayout(input.id);
    input.dispatchEvent(new Event("change"));
  });
  input.checked = input.id === ifAllowed(() => localStorage.getItem("hostlib-layout"));
}

// ---- Keys

// A file that is closed is a stop as well, since its heading may be all that tells of its change.
function changes() {
  const stopsOf = (file) => (file.open ? all(":scope > :is(.hunk, .notice)", file) : []);
  return files
    .filter((file) => !file.hidden && (file.open || !viewedBox(file).checked))
    .flatMap((file) => (stopsOf(file).length ? stopsOf(file) : [file]));
}

// The next of some stops after where the reader is, or the last before.
function nextOf(stops, here, isForward) {
  const side = isForward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isAhead = here
    ? (stop) => here.compareDocumentPosition(stop) & side
    : (stop) => box(stop).top >= visibleTop(stop) - 1 === isForward;
  return isForward ? stops.find(isAhead) : stops.findLast(isAhead);
}

// Some lines stay in the window from one step to the next, so that the eye keeps its place.
const OVERLAP = 60;

// A hunk that is taller than the window is stepped through, so that every line comes into view.
function stepThroughChanges(isForward) {
  const stops = changes();
  const isCutByTop = (stop) => isInWindow(stop) && box(stop).top < visibleTop(stop);
  // A file that was chosen as a whole says nothing of how far it has since been read.
  const isStale = current()?.matches(".file[open]") && isCutByTop(current());
  const here = (isStale ? null : current()) ?? stops.find(isCutByTop);
  if (here?.matches(".hunk")) {
    const unseen = isForward ? box(here).bottom - innerHeight : visibleTop(here) - box(here).top;
    if (unseen >= 1) {
      const distance = Math.min(unseen + OVERLAP, innerHeight - visibleTop(here) - OVERLAP);
      jump(() => scrollBy(0, isForward ? distance : -distance), 0);
      return choose(here);
    }
  }
  const next = nextOf(stops, here, isForward);
  if (!next) return;
  jump(() => {
    const toTop = box(next).top - visibleTop(next) - OVERLAP / 2;
    scrollBy(0, isForward ? toTop : Math.max(toTop, box(next).bottom - innerHeight + OVERLAP / 2));
  });
  choose(next);
}

function stepThroughFiles(isForward) {
  const next = nextOf(files.filter((file) => !file.hidden), current(), isForward);
  if (!next) return;
  jump(() => next.scrollIntoView());
  choose(next);
}

function focusFilter() {
  if (!byId("filter").checkVisibility()) byId("files").showPopover();
  byId("filter").select();
  byId("filter").focus();
}

const KEYS = {
  j: () => stepThroughChanges(true),
  k: () => stepThroughChanges(false),
  n: () => stepThroughFiles(true),
  p: () => stepThroughFiles(false),
  v: () => currentFile() && viewedBox(currentFile()).click(),
  u: () => byId(isSplit() ? "unified" : "split").labels[0].click(),
  "/": focusFilter,
  "?": () => byId("legend").togglePopover(),
};
addEventListener("keydown", (event) => {
  const isOurs = !(event.ctrlKey || event.metaKey || event.altKey || event.target === byId("filter"));
  if (isOurs && Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

// ---- Opening, and opening again

const PLACE_KEY = `hostlib-place-${location.pathname}`;
addEventListener("pagehide", () => {
  ifAllowed(() => {
    sessionStorage.setItem(PLACE_KEY, JSON.stringify(place()));
    history.scrollRestoration = "manual";
  });
});
addEventListener("pageshow", () => {
  const isAgain = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  if (location.hash) goTo(location.hash);
  if (isAgain) returnTo(ifAllowed(() => JSON.parse(sessionStorage.getItem(PLACE_KEY))));
  history.scrollRestoration = "auto";
  follow();
});
