/** The payload sizes that an RDMA path can have, in bytes, the smallest first. */
export const MTUS: readonly number[] = [256, 512, 1024, 2048, 4096];
export const MAX_MTU: number = 4096;
