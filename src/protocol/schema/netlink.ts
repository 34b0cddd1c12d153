/** Netlink's own numbers (include/uapi/linux/netlink.h), and the NETLINK_RDMA clients other than nldev. */

export const NETLINK_ROUTE = 0;
export const NETLINK_GENERIC = 16;
export const NETLINK_RDMA = 20;

export const PORT_MAPPER_CLIENT = 2;
export const LOCAL_SERVICE_CLIENT = 4;
export const NLDEV_CLIENT = 5;

export const NLM_F_REQUEST = 0x1;
export const NLM_F_MULTI = 0x2;
export const NLM_F_ACK = 0x4;
export const NLM_F_DUMP = 0x300;
/** In an `ERROR`: it repeats only the header of its request. */
export const NLM_F_CAPPED = 0x100;
/** In an `ERROR` or `DONE`: the attributes of an extended ACK follow. */
export const NLM_F_ACK_TLVS = 0x200;

/** The bit of an attribute's type that says that it holds others. */
export const NLA_F_NESTED = 0x8000;

/** The attributes of an extended ACK that are decoded by name. All but `message` are 32-bit numbers. */
export const EXTENDED_ACK = { message: 1, offset: 2, missing_type: 5, missing_nest: 6 } as const;

export const ADDRESS_FAMILIES = { UNSPEC: 0, INET: 2, BRIDGE: 7, INET6: 10, PACKET: 17, IB: 27, MPLS: 28 } as const;

export const CONTROL_MESSAGES: Readonly<Record<string, number>> = { NOOP: 1, ERROR: 2, DONE: 3, OVERRUN: 4 };

export const LOCAL_SERVICE_OPERATIONS: readonly string[] = ["RESOLVE", "SET_TIMEOUT", "IP_RESOLVE"];
/** The size of the fixed header before the attributes of each of those operations' requests. */
export const LOCAL_SERVICE_HEADER_SIZES: readonly number[] = [68, 0, 4];

export const PORT_MAPPER_OPERATIONS: readonly string[] = [
  "REG_PID",
  "ADD_MAPPING",
  "QUERY_MAPPING",
  "REMOVE_MAPPING",
  "REMOTE_INFO",
  "HANDLE_ERR",
  "MAPINFO",
  "MAPINFO_NUM",
  "HELLO",
];

/** The errors that RDMA and routing code return, in the numbering of Linux on x86, Arm, POWER, RISC-V and s390. */
export const ERRNO: Readonly<Record<string, number>> = {
  EPERM: 1,
  ENOENT: 2,
  ESRCH: 3,
  EINTR: 4,
  EIO: 5,
  ENXIO: 6,
  E2BIG: 7,
  EBADF: 9,
  EAGAIN: 11,
  ENOMEM: 12,
  EACCES: 13,
  EFAULT: 14,
  EBUSY: 16,
  EEXIST: 17,
  EXDEV: 18,
  ENODEV: 19,
  EINVAL: 22,
  ENFILE: 23,
  EMFILE: 24,
  ENOSPC: 28,
  ERANGE: 34,
  ENAMETOOLONG: 36,
  ENOSYS: 38,
  ENODATA: 61,
  EPROTO: 71,
  EOVERFLOW: 75,
  EMSGSIZE: 90,
  EPROTONOSUPPORT: 93,
  EOPNOTSUPP: 95,
  EAFNOSUPPORT: 97,
  EADDRINUSE: 98,
  EADDRNOTAVAIL: 99,
  ENETDOWN: 100,
  ENETUNREACH: 101,
  ENOBUFS: 105,
  ETIMEDOUT: 110,
  ECONNREFUSED: 111,
  EHOSTUNREACH: 113,
  EALREADY: 114,
  EREMOTEIO: 121,
  ENOTSUPP: 524,
};
