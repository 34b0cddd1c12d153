import { groupBy } from "../group-by.ts";

/** Its last run of digits, and the text on either side. The number of a port, as in `mlx5_0/1`, is not it. */
const NUMBERED_NAME = /^(.*?)(\d{1,9})(\D*(?:\/\d+)?)$/s;

function foldNumbers(numbers: readonly string[]): string {
  const runs: [first: string, last: string][] = [];
  for (const number of numbers.toSorted((a, b) => Number(a) - Number(b))) {
    const run = runs.at(-1);
    // 09 is followed by 10 and 9 by 10, but 1 not by 02.
    if (run && number === `${Number(run[1]) + 1}`.padStart(run[0].length, "0")) run[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([first, last]) => first === last ? first : `${first}-${last}`).join(",");
}

/** As Slurm and pdsh write them: `gpu[01-16,18], login1`. It suits devices and ports too. Up to three are spelled out. */
export function foldHostNames(names: readonly string[]): string {
  if (names.length <= 3) return names.join(", ");
  const parsed = names.map((name) => {
    const [, before = name, number, after = ""] = NUMBERED_NAME.exec(name) ?? [];
    return { name, before, number, after };
  });
  const families = groupBy(parsed, ({ before, number, after }) => `${before}\0${number && "#"}\0${after}`);
  return [...families.values()].map((family) => {
    const [{ name, before, after }] = family;
    return family.length === 1 ? name : `${before}[${foldNumbers(family.map(({ number }) => number))}]${after}`;
  }).join(", ");
}
