// Which driver made a dump. This file imports no layout, so it costs nothing to load.

/** The drivers whose layouts are known. */
export const DECODED_DRIVERS: readonly string[] = ["hns", "mlx5"];

/**
 * The RDMA driver behind the name of a module or of a bus driver, such as `mlx5_core` or `hns3`, or behind the name
 * that a driver gives a device, such as `hns_0`. Undefined for a driver without raw dumps.
 */
export function driverNamed(name: string): string | undefined {
  if (/^hns(3|_roce\w*|_(bond_)?\d+)?$/i.test(name)) return "hns";
  if (/^mlx5(_core(\.sf)?|_ib|_(bond_)?\d+)?$/i.test(name)) return "mlx5";
  return /^bnxt_(en|re\d*)$/i.test(name) ? "bnxt_re" : undefined;
}
