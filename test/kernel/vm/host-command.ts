/** Runs a program on the host and returns its output; a failure says which program and why. */
export async function hostCommand(argv: string[], options: Deno.CommandOptions = {}): Promise<string> {
  const [program, ...args] = argv;
  const env = { PATH: `${Deno.env.get("PATH")}:/usr/sbin:/sbin`, LC_ALL: "C", ...options.env };
  let result: Deno.CommandOutput;
  try {
    result = await new Deno.Command(program, { ...options, args, env }).output();
  } catch (error) {
    throw explainMissing(program, error);
  }
  const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
  if (!result.success) throw new Error(`${program} failed with code ${result.code}: ${text(result.stderr).trim()}`);
  return text(result.stdout);
}

export function explainMissing(program: string, error: unknown): unknown {
  if (!(error instanceof Deno.errors.NotFound)) return error;
  return new Error(`${program} is not installed; .ci/run lists the packages that the kernel tests need`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
