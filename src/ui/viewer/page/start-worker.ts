/** The build puts the worker's bundle here. */
declare const WORKER_SOURCE: string;

interface TrustedTypes {
  createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string };
}

const url = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

// The page's policy lets no string become code or markup, except through this rule, which knows one address.
const trustedUrl = (globalThis as { trustedTypes?: TrustedTypes }).trustedTypes
  ?.createPolicy("worker", { createScriptURL: () => url }).createScriptURL(url);

export function startWorker(): Worker {
  return new Worker(trustedUrl ?? url);
}
