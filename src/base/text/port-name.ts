/** `mlx5_0/1`, or a device's name alone. */
export function portName({ device = "", port }: { device?: string; port?: number | null }): string {
  return port === undefined || port === null ? device : `${device}/${port}`;
}
