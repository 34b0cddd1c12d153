/** One line of a message's tree, and the bytes of the message that it stands for. */
export interface Field {
  label: string;
  offset: number;
  length: number;
  children: Field[];
}

/** Parses what the core renders in `Format.Layout` for one message. */
export function parseLayout(layout: string): Field {
  const open: Field[] = [];
  for (const [, offset, length, indent, label] of layout.matchAll(/(\d+) (\d+) ((?: {2})*)([^\n]*)\n/g)) {
    const field = { label, offset: Number(offset), length: Number(length), children: [] };
    const depth = Math.min(indent.length / 2, open.length);
    if (depth === 0 && open.length > 0) break;
    open[depth - 1]?.children.push(field);
    open.length = depth;
    open.push(field);
  }
  return open[0];
}
