// Remembers where the person was, so that a redraw, Back, a tab or a reload does not lose the place.
// A place's key may hold a search, so like a draft it stays with this browser tab.

const storageKey = "places";
const maxPlaces = 200;

function read() {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey)) ?? [];
  } catch {
    return []; // the browser blocks site data
  }
}

const places = new Map(read());

addEventListener("pagehide", () => {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify([...places], (key, value) => (key === "elements" ? undefined : value)));
  } catch {
    // The next page starts at the top.
  }
});

// placeOf returns an object in which a view, a list or a picture keeps its state. The same
// key gives the same object. All of it but its elements outlasts a reload.
export function placeOf(...key) {
  const name = JSON.stringify(key);
  const place = places.get(name) ?? { shown: 0, scroll: 0 };
  places.delete(name);
  places.set(name, place);
  if (places.size > maxPlaces) places.delete(places.keys().next().value);
  return place;
}

// bookmark notes the scrolling and the focus within root, which an element loses
// when it leaves the document. It returns a function that puts them back.
export function bookmark(root) {
  const scrolled = [root, ...root.querySelectorAll("*")].filter((element) => element.scrollTop).map((element) => [element, element.scrollTop]);
  const focused = root.contains(document.activeElement) ? document.activeElement : null;
  return () => {
    for (const [element, top] of scrolled) element.scrollTop = top;
    focused?.focus({ preventScroll: true });
  };
}
