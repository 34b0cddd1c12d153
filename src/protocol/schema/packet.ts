/**
 * The numbers of capture files and of the headers that carry RDMA. Each table becomes an enum of the same name in
 * the core.
 */

/** What a pcap file starts with, and the magic by which a pcapng section tells its byte order. */
export const FileMagic = {
  PcapMicroseconds: 0xa1b2c3d4,
  PcapNanoseconds: 0xa1b23c4d,
  /** The variant with 24-byte record headers. */
  PcapModified: 0xa1b2cd34,
  PcapngByteOrder: 0x1a2b3c4d,
} as const;

/** The blocks of a pcapng file (draft-ietf-opsawg-pcapng). */
export const BlockType = {
  SectionHeader: 0x0a0d0d0a,
  InterfaceDescription: 1,
  ObsoletePacket: 2,
  SimplePacket: 3,
  EnhancedPacket: 6,
} as const;

export const BlockOption = { End: 0, InterfaceName: 2, Application: 4, TimeResolution: 9, TimeOffset: 14 } as const;

/** The link types that are dissected (https://www.tcpdump.org/linktypes.html). */
export const LinkType = {
  Ethernet: 1,
  OldRawIp: 12,
  RawIp: 101,
  LinuxCooked: 113,
  Erf: 197,
  RawIpv4: 228,
  RawIpv6: 229,
  InfiniBand: 247,
  ExportedPdu: 252,
  Netlink: 253,
  LinuxCookedV2: 276,
} as const;

/** The `ARPHRD_` value in a Linux cooked header. */
export const HardwareType = { Netlink: 824 } as const;

/** The packet type in a Linux cooked header. */
export const CookedPacketType = { ToUser: 6, ToKernel: 7 } as const;

/** The record types of the Extensible Record Format, which ibdump writes. */
export const ErfType = { Ethernet: 2, InfiniBand: 21 } as const;

/** `HasExtension` is in the type byte and in each extension header. `VaryingLength` is in the flags byte. */
export const ErfFlag = { HasExtension: 0x80, VaryingLength: 4 } as const;

/** The tags before the payload of an exported PDU. */
export const PduTag = { End: 0, DissectorName: 12 } as const;

export const Ethertype = {
  Ipv4: 0x0800,
  Erspan3: 0x22eb,
  /** In GRE: a whole Ethernet frame. */
  Bridged: 0x6558,
  Vlan: 0x8100,
  Ipv6: 0x86dd,
  MacControl: 0x8808,
  ProviderVlan: 0x88a8,
  /** Types I and II. */
  Erspan: 0x88be,
  RoceV1: 0x8915,
  /** In GRE: the mirror of NVIDIA's Spectrum switches. */
  SpectrumMirror: 0x8949,
  OldProviderVlan: 0x9100,
} as const;

/** IPv4's protocol, and the next header of IPv6 and of InfiniBand's Global Routing Header. */
export const IpProtocol = {
  HopByHop: 0,
  Icmp: 1,
  Tcp: 6,
  Udp: 17,
  InfiniBandTransport: 0x1b,
  Routing: 43,
  Fragment: 44,
  Gre: 47,
  Icmpv6: 58,
  DestinationOptions: 60,
} as const;

export const Ecn = { CongestionExperienced: 3 } as const;

/** Linux gives VXLAN its older port unless told otherwise. */
export const UdpPort = { Vxlan: 4789, RoceV2: 4791, LinuxVxlan: 8472 } as const;

/** The types, and for IPv4 the code, by which a router says that a packet is too big. */
export const Icmp = { Unreachable: 3, FragmentationNeeded: 4, V6PacketTooBig: 2 } as const;

export const MacControl = { Pause: 1, Pfc: 0x101 } as const;

export const ErspanFrameType = { Ethernet: 0, Ip: 2 } as const;

/** What follows InfiniBand's Local Routing Header. */
export const LinkNextHeader = { Transport: 2, GlobalRoute: 3 } as const;
