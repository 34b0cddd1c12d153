// Helpers that write AssemblyScript tables.

export function constEnum(name: string, members: Readonly<Record<string, number>>): string {
  const lines = Object.entries(members).map(([member, value]) => `  ${member} = ${value},\n`);
  return `export const enum ${name} {\n${lines.join("")}}\n`;
}

export function staticArray(name: string, type: string, items: readonly (string | number)[]): string {
  return `export const ${name}: StaticArray<${type}> = ${JSON.stringify(items)};\n`;
}

/** Names at the index of their value, with "" in the gaps. */
export function namesByValue(values: Readonly<Record<string, number>>): string[] {
  const names: string[] = new Array(Math.max(...Object.values(values)) + 1).fill("");
  for (const [name, value] of Object.entries(values)) names[value] = name;
  return names;
}
