import type { FleetService, Work } from "../fleet/service.ts";
import { connect, type Remote } from "../rpc.ts";
import { startWorker } from "./start-worker.ts";

/** Several open files, and the worker that holds them. Once it is closed, no call of it settles. */
export class FileSet {
  readonly service: Remote<FleetService>;
  readonly #worker = startWorker();

  constructor(onWork: (work: Work) => void) {
    this.service = connect<FleetService, Work>(this.#worker, "fleet", onWork);
  }

  close(): void {
    this.#worker.terminate();
  }
}
