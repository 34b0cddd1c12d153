import { h } from "./dom.ts";

const KEY_STEP = 48;

/** A handle that sets the height of the pane below it, by pointer or with the arrow keys. */
export function splitter(pane: HTMLElement): HTMLElement {
  const resize = (height: number): void => {
    const share = Math.round(Math.max(15, Math.min(80, 100 * height / pane.parentElement!.clientHeight)));
    pane.style.flexBasis = `${share}%`;
    handle.setAttribute("aria-valuenow", String(share));
  };
  const handle = h("div", {
    class: "splitter",
    role: "separator",
    tabindex: 0,
    "aria-label": "Height of the details",
    "aria-valuenow": 45,
    onpointerdown: (event: PointerEvent) => handle.setPointerCapture(event.pointerId),
    onpointermove: (event: PointerEvent) => {
      if (handle.hasPointerCapture(event.pointerId)) resize(pane.getBoundingClientRect().bottom - event.clientY);
    },
    onkeydown: ({ key }: KeyboardEvent) => {
      if (key === "ArrowUp" || key === "ArrowDown") {
        resize(pane.offsetHeight + (key === "ArrowUp" ? KEY_STEP : -KEY_STEP));
      }
    },
  });
  return handle;
}
