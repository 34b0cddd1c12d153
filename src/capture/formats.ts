// deno-lint-ignore-file no-control-regex -- magic numbers are not text

/** The first bytes of each format, as Latin-1. */
const CAPTURE_MAGIC =
  /^(\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\x4d\x3c\xb2\xa1|\xa1\xb2\x3c\x4d|\x34\xcd\xb2\xa1|\xa1\xb2\xcd\x34|\n\r\r\n)/;

const DECOMPRESS = "Decompress it first; gzip and zstd are read directly.";
const EXTRACT = "Extract the capture from it first.";
const GIVE_A_CAPTURE = "Give a pcap or pcapng file, such as `rdmamon record` writes.";

/** What people mistake for a capture: one that is packed, a download that failed, or a program's output. */
const OTHER_FORMATS: readonly [magic: RegExp, name: string, advice: string][] = [
  [/^\xfd7zXZ/, "compressed with xz", DECOMPRESS],
  [/^BZh\d/, "compressed with bzip2", DECOMPRESS],
  [/^PK\x03\x04/, "a zip archive", EXTRACT],
  [/^.{257}ustar/s, "a tar archive", EXTRACT],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer", "Fetch the capture with `git lfs pull`."],
  [
    /^\xff\xfe|^\xfe\xff/,
    "UTF-16 text",
    "If PowerShell's `>` wrote it, the bytes were changed: save it with `-w FILE`.",
  ],
  [/^(\xef\xbb\xbf)?\s*<[!?a-z]/i, "an HTML or XML document", GIVE_A_CAPTURE],
  [/^(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[{\]])/, "JSON", GIVE_A_CAPTURE],
  [/^[\t\r\n\x20-\x7e\x80-\xff]+$/, "text", `${GIVE_A_CAPTURE} For one message in hexadecimal, use \`decode --hex\`.`],
];

function latin1(head: Uint8Array): string {
  return String.fromCharCode(...head.subarray(0, 512));
}

export function isCapture(head: Uint8Array): boolean {
  return CAPTURE_MAGIC.test(latin1(head.subarray(0, 4)));
}

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** A frame, or the skippable frame that pzstd starts with. */
export function isZstd(head: Uint8Array): boolean {
  const start = latin1(head.subarray(0, 4));
  return start === "\x28\xb5\x2f\xfd" || ((head[0] & 0xf0) === 0x50 && start.slice(1) === "\x2a\x4d\x18");
}

/** Says what a file that is not a capture seems to be, and what to do. */
export function describeOtherFormat(head: Uint8Array): string {
  if (head.length === 0) return `This is not a capture: it is empty. ${GIVE_A_CAPTURE}`;
  const [, name, advice] = OTHER_FORMATS.find(([magic]) => magic.test(latin1(head))) ?? [];
  return name ? `This is not a capture: it is ${name}. ${advice}` : `This is not a capture. ${GIVE_A_CAPTURE}`;
}
