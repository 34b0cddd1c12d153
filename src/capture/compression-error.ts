import { RdmamonError } from "../base/errors.ts";

/** A fault in the compression. Its message is a clause, which the reader completes with the frame that it reached. */
export class CompressionError extends RdmamonError {}
