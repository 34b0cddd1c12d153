import { RdmamonError } from "./errors.ts";

/** Bytes, from `4096`, `500k`, `100MB` (powers of 1000) or `1GiB` (of 1024). `what` names the option in the error. */
export function parseSize(text: string, what: string): number {
  const [, amount, prefix = "", binary] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(i)?)?b?$/.exec(text.trim().toLowerCase()) ??
    [];
  const bytes = Math.round(Number(amount) * (binary ? 1024 : 1000) ** (prefix ? "kmgt".indexOf(prefix) + 1 : 0));
  if (bytes > 0 && Number.isFinite(bytes)) return bytes;
  throw new RdmamonError("invalid", `${what}: "${text}" is not a size. Write it like 500k, 100MB or 1GiB.`);
}
