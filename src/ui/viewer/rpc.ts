// Calls from the page to a worker, and the worker's notices to the page.
import { RdmamonError } from "../../base/errors.ts";
import { inPageTerms } from "./page-terms.ts";

type Methods = Record<string, (...args: unknown[]) => unknown>;
type Call = { id: number; method: string; args: unknown[] };
type Answer<Notice> = { id: number; result?: unknown; failure?: string } | { notice: Notice };

export type Remote<Service> = {
  [Name in keyof Service]: Service[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** The sentence for an error, as the CLI would print it but for advice about its options. */
export function explain(error: unknown): string {
  if (error instanceof RdmamonError) return inPageTerms(error.message);
  if (error instanceof DOMException && ["NotReadableError", "NotFoundError"].includes(error.name)) {
    return "The file cannot be read: it is a folder, or it has changed since it was opened. Open it again.";
  }
  return `Unexpected failure: ${error}. Please report it.`;
}

/** In a worker: the first call names the service, and the later ones are its methods. */
export function serve(services: Record<string, (notify: (notice: unknown) => void) => object>): void {
  let service: Methods | undefined;
  self.onmessage = async ({ data: { id, method, args } }: MessageEvent<Call>) => {
    try {
      if (service) self.postMessage({ id, result: await service[method](...args) });
      else service = services[method]((notice) => self.postMessage({ notice })) as Methods;
    } catch (error) {
      self.postMessage({ id, failure: explain(error) });
    }
  };
}

/** In the page. Once the worker is terminated, its open calls never settle, so that nothing stale is drawn. */
export function connect<Service, Notice>(
  worker: Worker,
  name: string,
  onNotice: (notice: Notice) => void,
): Remote<Service> {
  const open = new Map<number, { resolve: (result: unknown) => void; reject: (error: Error) => void }>();
  let lastId = 0;
  worker.onmessage = ({ data }: MessageEvent<Answer<Notice>>) => {
    if ("notice" in data) return onNotice(data.notice);
    const call = open.get(data.id);
    open.delete(data.id);
    if (data.failure === undefined) call?.resolve(data.result);
    else call?.reject(new RdmamonError("invalid", data.failure));
  };
  worker.postMessage({ id: 0, method: name, args: [] });
  return new Proxy({}, {
    get: (_, method: string) => (...args: unknown[]) =>
      new Promise((resolve, reject) => {
        open.set(++lastId, { resolve, reject });
        worker.postMessage({ id: lastId, method, args });
      }),
  }) as Remote<Service>;
}
