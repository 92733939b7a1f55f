// Watches one click on the element `arguments[0]`. The page can move that element while the driver
// aims at it. Such a click is swallowed, and `hasMissed()` then tells the test to click again.
const [element] = arguments;
const watching = new AbortController();
const place = () => JSON.stringify(element.getBoundingClientRect());
let pressedAt;
let missed = false;

function onEvent(event) {
  const isOutside = !element.contains(event.target);
  if (!event.isTrusted) return;
  if (event.type === "pointerdown") [missed, pressedAt] = [isOutside, place()];
  if (event.type === "click") {
    missed ||= isOutside && element.isConnected && place() !== pressedAt;
    watching.abort();
  }
  if (missed) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

// The driver chooses an option without the mouse.
if (!element.matches("option")) {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, onEvent, { capture: true, signal: watching.signal });
  }
}
window.hasMissed = () => (watching.abort(), missed);
