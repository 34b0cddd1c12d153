// The CLI, on veths whose first driver strings have mlx5's names. Every call still goes to the kernel.
import { NetlinkSocket } from "../../../src/sources/linux/socket.ts";

const ETHTOOL_GSTRINGS = 0x1b;
const HEADER_BYTES = 12;
const STRING_BYTES = 32;
/** Those that rdmamon reads, of a port with PFC on priority 3. */
const NAMES = [
  ...`rx_pause_ctrl_phy tx_pause_ctrl_phy rx_discards_phy tx_discards_phy rx_crc_errors_phy rx_symbol_err_phy
    rx_corrected_bits_phy tx_pause_storm_warning_events tx_pause_storm_error_events
    rx_prio3_pause tx_prio3_pause rx_prio3_pause_duration tx_prio3_pause_duration`.split(/\s+/),
  ...[0, 1, 2, 3, 4, 5, 6, 7].flatMap((n) => [`rx_prio${n}_bytes`, `tx_prio${n}_bytes`, `rx_prio${n}_discards`]),
];

const { ethtool } = NetlinkSocket.prototype;
NetlinkSocket.prototype.ethtool = async function (netdev, command) {
  const wasTaken = await ethtool.call(this, netdev, command);
  if (new Uint32Array(command.buffer, 0, 1)[0] === ETHTOOL_GSTRINGS) {
    command.set(new TextEncoder().encode(NAMES.map((name) => name.padEnd(STRING_BYTES, "\0")).join("")), HEADER_BYTES);
  }
  return wasTaken;
};

await import("../../../cli/main.ts");
