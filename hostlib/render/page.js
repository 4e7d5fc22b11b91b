// The keys, and the memory of what was viewed. The page reads without either.
const all = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
document.body.classList.add("scripted");

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // A sandboxed page has no storage.
  }
}

for (const box of all(".viewed input")) {
  const key = `hostlib-viewed-${box.value}`;
  const file = box.closest(".file");
  const link = document.querySelector(`nav a[href="#${file.id}"]`);
  const show = () => {
    file.open = !box.checked;
    link.classList.toggle("done", box.checked);
  };
  box.checked = Boolean(stored((storage) => storage.getItem(key)));
  if (box.checked) show();
  box.addEventListener("change", () => {
    stored((storage) => (box.checked ? storage.setItem(key, "1") : storage.removeItem(key)));
    show();
    file.scrollIntoView({ block: "nearest" });
  });
}

// Where the last key led, unless the reader has scrolled away from it.
function current() {
  const element = document.querySelector(".current");
  const box = element?.getBoundingClientRect();
  return box && box.bottom > 0 && box.top < innerHeight ? element : null;
}

function makeCurrent(element) {
  document.querySelector(".current")?.classList.remove("current");
  element.classList.add("current");
}

function step(selector, forward) {
  const here = current();
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = all(selector).filter((stop) =>
    here ? here.compareDocumentPosition(stop) & side : stop.getBoundingClientRect().top >= 0 === forward,
  );
  const next = ahead.at(forward ? 0 : -1);
  if (!next) return;
  makeCurrent(next);
  next.scrollIntoView();
}

function toggleViewed() {
  const file = current()?.closest(".file") ?? all(".file").find((each) => each.getBoundingClientRect().bottom > 0);
  if (!file) return;
  makeCurrent(file);
  file.querySelector(".viewed input").click();
}

const CHANGES = ".file[open] > :is(.hunk, .notice)";
const KEYS = {
  j: () => step(CHANGES, true),
  k: () => step(CHANGES, false),
  n: () => step(".file", true),
  p: () => step(".file", false),
  v: toggleViewed,
  u: () => byId(getComputedStyle(document.body).getPropertyValue("--unified") ? "split" : "unified").click(),
};
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey || event.altKey)) KEYS[event.key]?.();
});
