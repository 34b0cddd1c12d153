import { button, facts, h } from "../widgets/dom.ts";

const KEYS: [string, string][] = [
  ["1 2 3 …", "Choose a view, by the place of its tab"],
  ["o", "Open one capture, or several"],
  ["c", "Go back from a host to the comparison"],
  ["/", "Filter; Enter goes on to the table"],
  ["↑ ↓ PgUp PgDn Home End", "Move in a table or a tree"],
  ["← → Enter", "Close and open a field or a group"],
  ["r", "Messages: jump between request and reply"],
  ["[ ]", "Resources: an earlier or a later moment. Counters: pan"],
  ["+ - 0", "Counters: zoom in, out, and to the whole"],
  ["Esc", "Cancel reading"],
];

const FILTERS: [string, string][] = [
  ["rxe0 RTS", "Every word occurs, in either letter case"],
  ["lqpn=17", "A field has exactly this value, however deep it is"],
  ["state=ERR,SQE", "It has one of these values"],
  ["lqpn=17-20", "It is in this range"],
  ["errno!=0", "It has another value"],
  ["-DONE", "Leave these out"],
  ['"two words"', "A phrase"],
];

export function helpDialog(): HTMLDialogElement {
  const dialog = h(
    "dialog",
    { "aria-label": "Keys and filters" },
    h("h2", {}, "Keys"),
    facts(KEYS),
    h("h2", {}, "Filters"),
    facts(FILTERS),
    button("Close", () => dialog.close()),
  );
  return dialog;
}
