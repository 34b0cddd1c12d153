/** The records of fixed size in which the core hands packets to the analysis of flows. The core's copy is generated. */

/** What the core does with a packet that holds no MAD. */
export const PacketMode = {
  /** It only counts it. */
  Count: 0,
  /** It writes a message in the current format. */
  List: 1,
  /** It writes a record. In the index, each run of records is one value of bytes between the messages. */
  Record: 2,
} as const;

export const RecordKind = {
  Transport: 0,
  /** Gives the addresses of the MAD whose message may follow. */
  Mad: 1,
  /** `Source` is the MAC address, `Length` the mask of priorities, and `Destination` eight 16-bit times. */
  Pfc: 2,
  /** `Source` is the MAC address, and `Length` the time. */
  Pause: 3,
  /** An ICMP error. `Source` is the router, and `Length` its MTU. The `Quoted` record follows. */
  TooBig: 4,
  /** The packet that an ICMP error quotes. */
  Quoted: 5,
} as const;

export const RecordFlag = {
  HasTime: 1,
  HasNanoseconds: 2,
  AckRequest: 4,
  Congested: 8,
  /** The capture ends before the last transport header does. */
  HeadersCut: 16,
  /** An ICMP error quotes no more than the UDP header. */
  NoTransport: 32,
} as const;

/** A record's 32-bit words. One that does not apply is -1, or 0 if it is a length or a hash. */
export const RecordWord = {
  Kind: 0,
  Flags: 1,
  Frame: 2,
  Seconds: 3,
  Nanoseconds: 4,
  Opcode: 5,
  DestinationQp: 6,
  Psn: 7,
  /** The payload's bytes on the wire, however many were captured. */
  Payload: 8,
  Syndrome: 9,
  SourceQp: 10,
  /** The RETH's length, and the lower half of its address. */
  Length: 11,
  Address: 12,
  /** A hash of the opcode, the payload's length and the extension headers. A retransmission has the same. */
  Content: 13,
  /** A hash of where the packet was seen: the interface, the MAC addresses, the VLAN, the hop limit and the tunnel. */
  Vantage: 14,
  IpId: 15,
  UdpPort: 16,
  /** The whole tag, with its priority. */
  Vlan: 17,
  Dscp: 18,
  /** An address is 16 bytes, then a word with their count (0, 4 or 16) in its lower half and the LID in its upper. */
  Source: 19,
  Destination: 24,
  Count: 29,
} as const;
