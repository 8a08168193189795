// The page's state is its address, #/VIEW?PARAMS, so Back, reload and a new tab all work.
import { queryOf } from "./api.js";

export function route() {
  const [, view, query] = location.hash.match(/^#\/(\w*)\??(.*)$/s) ?? [];
  return { view: view || "lessons", params: Object.fromEntries(new URLSearchParams(query)) };
}

// moment is the chosen point on the two time axes, which every view keeps.
export function moment() {
  const { as_of, valid_at } = route().params;
  return { as_of, valid_at };
}

// href addresses a view. Within the present one, other parameters stay.
export function href(view, changes = {}) {
  const now = route();
  const query = queryOf({ ...(view === now.view ? now.params : moment()), ...changes });
  return `#/${view}${query && "?"}${query}`;
}

export const lessonHref = (id) => href("lessons", { id });

// adjust changes parameters without adding to the browser's history.
export function adjust(changes) {
  history.replaceState(null, "", href(route().view, changes));
  dispatchEvent(new Event("hashchange"));
}

let drawAgain;

// onRedraw sets what redraw does.
export const onRedraw = (draw) => (drawAgain = draw);

// redraw is for when the memory has changed. It resolves once the view shows that.
export const redraw = () => drawAgain();
