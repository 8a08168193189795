// A button's click may move something else under the pointer: the next card, or what
// lay behind a dialog. The second click of a double click must not act on that.

const quietTime = 500;
const sameSpot = 12;

let last; // the last click on a button: {button, x, y, at}
let changes = 0; // under way

const isNear = ({ clientX, clientY }) => Math.hypot(clientX - last.x, clientY - last.y) < sameSpot;

function isStray(event) {
  return last && isNear(event) && !last.button.contains(event.target) && (changes > 0 || performance.now() - last.at < quietTime);
}

// holdClicks keeps the spot of the last click quiet until a little after drawn
// has settled, however slow the server is.
export async function holdClicks(drawn) {
  changes++;
  await Promise.allSettled([drawn]);
  changes--;
  if (last) last.at = performance.now();
}

export function dropStrayClicks() {
  addEventListener("click", (event) => {
    if (event.detail === 0) return; // by keyboard or script
    if (isStray(event)) {
      event.preventDefault();
      event.stopPropagation();
      return;
    }
    const button = event.target.closest("button, .button");
    last = button && { button, x: event.clientX, y: event.clientY, at: performance.now() };
  }, { capture: true });
  addEventListener("pointermove", (event) => {
    if (last && !isNear(event)) last = undefined;
  });
}
