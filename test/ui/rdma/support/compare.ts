/** Lines with their spacing evened out, which is the one way in which text may differ from `rdma`'s. */
export function evenLines(text) {
  return text.split("\n").map((line) => line.trim().split(/\s+/).join(" ")).filter(Boolean);
}

/** JSON with its spacing removed. Parsing would round large numbers and drop repeated keys. */
function compactJson(text) {
  return text.replace(/("(?:[^"\\]|\\.)*")|\s+/g, "$1");
}

export function comparable(args, text) {
  return args.some((word) => /^-\w*j/.test(word)) ? compactJson(text) : evenLines(text);
}
