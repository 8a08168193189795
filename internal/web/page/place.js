// Remembers where the person was, so that a redraw or Back does not lose the place.

const places = new Map();
const maxPlaces = 200;

// placeOf returns an object in which a list or a picture keeps its state. The same
// key gives the same object until the page is reloaded.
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
